package hub

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 10

// redirect keeps the token from the store that large files come from, which Go
// would not do for a subdomain or another port. A HEAD stops short of the
// store, since the hub's redirect describes the file.
func redirect(next *http.Request, via []*http.Request) error {
	if len(via) == maxRedirects {
		return errors.New("too many redirects")
	}
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse
	}
	if next.URL.Host != via[0].URL.Host {
		next.Header.Del("Authorization")
	}
	return nil
}

func (c Client) request(ctx context.Context, method, resource string, offset int64) (*http.Response, error) {
	endpoint := strings.TrimRight(cmp.Or(c.Endpoint, "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, method, endpoint+"/"+resource, nil)
	if err != nil {
		return nil, fmt.Errorf("HF_ENDPOINT: %w", err)
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := (&http.Client{CheckRedirect: redirect}).Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		response.Body.Close()
		return nil, statusError{request.URL, response.StatusCode}
	}
	return response, nil
}

type statusError struct {
	url  *url.URL
	code int
}

func (e statusError) Error() string {
	remedy := "try again later"
	switch e.code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		remedy = "check the model's name, that it has this file, and HF_ENDPOINT; a private model needs HF_TOKEN"
	}
	return fmt.Sprintf("%s: %d %s (%s)", e.url.Redacted(), e.code, http.StatusText(e.code), remedy)
}

func unreachable(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w (if your company has its own certificate authority, set SSL_CERT_FILE to its certificate)", err)
	}
	return fmt.Errorf("%w (check the network and HTTPS_PROXY, then try again; with no internet here, "+
		"run `athena models pull DIR` on another machine, copy DIR over and set HF_HOME to it)", err)
}
