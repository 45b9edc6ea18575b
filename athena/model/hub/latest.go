package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// latest asks the hub which revision a model is at, and what its files hold.
func (c Client) latest(ctx context.Context, name string) (snapshot, error) {
	s := snapshot{revision: "main"}
	for _, path := range slices.Concat(requiredFiles, optionalFiles) {
		f, revision, err := c.describe(ctx, name+"/resolve/"+s.revision+"/"+path)
		if status, _ := errors.AsType[statusError](err); status.code == http.StatusNotFound && slices.Contains(optionalFiles, path) {
			continue
		}
		if err != nil {
			return s, err
		}
		f.path = path
		s = snapshot{revision, append(s.files, f)}
	}
	return s, nil
}

func (c Client) describe(ctx context.Context, resource string) (f file, revision string, err error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	response, err := c.request(ctx, http.MethodHead, resource, 0)
	if err != nil {
		return f, "", err
	}
	response.Body.Close()
	f = file{size: response.ContentLength, checksum: response.Header.Get("ETag")}
	if size, err := strconv.ParseInt(response.Header.Get("X-Linked-Size"), 10, 64); err == nil {
		f.size = size
	}
	// Any of the redirects on the way may be the one that knows.
	for r := response; r != nil; r = r.Request.Response {
		f.checksum = cmp.Or(r.Header.Get("X-Linked-Etag"), f.checksum)
		revision = cmp.Or(r.Header.Get("X-Repo-Commit"), revision)
	}
	f.checksum = strings.Trim(f.checksum, `W/"`)
	if digest := regexp.MustCompile(`^[0-9a-f]{40,64}$`); f.size < 0 || !digest.MatchString(revision) || !digest.MatchString(f.checksum) {
		return f, "", fmt.Errorf("%s came without a size, revision or checksum (check HF_ENDPOINT and the proxy)", resource)
	}
	return f, revision, nil
}
