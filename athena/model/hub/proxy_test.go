package hub

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// proxiedHost has no address, so only the proxy can reach it.
const proxiedHost = "hub.invalid"

// companyProxy tunnels every request to a hub whose certificate is in caFile.
func companyProxy(t *testing.T, hub http.Handler) (url, caFile string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{proxiedHost}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := errors.Join(err, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600)); err != nil {
		t.Fatal(err)
	}
	secure := httptest.NewUnstartedServer(hub)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	secure.StartTLS()
	t.Cleanup(secure.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, dialErr := net.Dial("tcp", secure.Listener.Addr().String())
		client, _, err := http.NewResponseController(w).Hijack()
		if err := errors.Join(dialErr, err); err != nil {
			t.Error(err)
			return
		}
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		var down sync.WaitGroup
		down.Go(func() { _, _ = io.Copy(client, server) })
		_, _ = io.Copy(server, client)
		_, _ = server.Close(), client.Close()
		down.Wait()
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, caFile
}

// TestProxyAndCompanyCA runs itself again, since Go reads both variables once.
func TestProxyAndCompanyCA(t *testing.T) {
	if home := os.Getenv("HUB_TEST_HOME"); home != "" {
		wantModel(t, Client{Endpoint: "https://" + proxiedHost, Home: home, Token: "secret"})
		return
	}
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is not read here")
	}
	h, _ := newFakeHub(t, reliable)
	proxy, caFile := companyProxy(t, h.Config.Handler)
	for file, want := range map[string]string{caFile: "PASS", "": "set SSL_CERT_FILE"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{"HUB_TEST_HOME=" + t.TempDir(), "HTTPS_PROXY=" + proxy, "SSL_CERT_FILE=" + file}
		if out, _ := child.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("with SSL_CERT_FILE=%q: %s", file, out)
		}
	}
}
