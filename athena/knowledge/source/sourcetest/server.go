// Package sourcetest gives tests a local web site, Git server and Confluence.
package sourcetest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Server is what the stand-ins share. It answers one request at a time.
type Server struct {
	URL string

	mu        sync.Mutex
	requests  []*http.Request
	intercept func(http.ResponseWriter, *http.Request) bool
}

func (s *Server) start(t testing.TB, handler http.HandlerFunc) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		if s.intercept == nil || !s.intercept(w, r) {
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
}

func (s *Server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Intercept shows each request to a function, which reports whether it answered.
func (s *Server) Intercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.locked(func() { s.intercept = intercept })
}

// SetDown makes every request fail, or ends that.
func (s *Server) SetDown(down bool) {
	s.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if down {
			w.WriteHeader(http.StatusBadGateway)
		}
		return down
	})
}

// Requests returns the requests since the last call.
func (s *Server) Requests() (requests []*http.Request) {
	s.locked(func() { requests, s.requests = slices.Clone(s.requests), nil })
	return requests
}
