package sourcetest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// Site is a web site. Unless it is given one, /docs/ links to every page below it.
type Site struct {
	Server
	pages map[string]string
}

// NewSite starts an empty site.
func NewSite(t testing.TB) *Site {
	s := &Site{pages: map[string]string{}}
	s.start(t, s.serve)
	return s
}

// Put sets a path's content. Empty content deletes it.
func (s *Site) Put(path, content string) {
	s.locked(func() {
		if s.pages[path] = content; content == "" {
			delete(s.pages, path)
		}
	})
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	content, found := s.pages[r.URL.Path]
	if !found && r.URL.Path == "/docs/" {
		links := slices.Sorted(maps.Keys(s.pages))
		content, found = `<html><nav><a href="`+strings.Join(links, `">page</a><a href="`)+`">page</a></nav>`, true
	}
	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
	http.ServeContent(w, r, r.URL.Path, time.Time{}, strings.NewReader(content))
}
