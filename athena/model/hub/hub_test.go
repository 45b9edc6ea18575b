package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	model    = "acme/tiny"
	revision = "0123456789abcdef0123456789abcdef01234567"
)

var modelFiles = map[string]string{
	"config.json":               `{"model_type": "bert"}`,
	"tokenizer.json":            `{"model": {}}`,
	"1_Pooling/config.json":     `{}`,
	"sentence_bert_config.json": `{"max_seq_length": 128}`,
	"model.safetensors":         strings.Repeat("0123456789", 200_000),
}

// fakeHub redirects as the real one does: for a small file to a path of its own,
// and for the weights to a store on another address.
type fakeHub struct {
	*httptest.Server
	files    map[string]string
	attempts atomic.Int32
	// withheld names a small file that can be described but not downloaded.
	withheld atomic.Value
}

// newFakeHub lets download answer each GET of the weights, counted from 1.
func newFakeHub(t *testing.T, download func(attempt int32, w http.ResponseWriter, r *http.Request)) (*fakeHub, Client) {
	h, mux := &fakeHub{files: maps.Clone(modelFiles)}, http.NewServeMux()
	// The store's links are signed for GET, and it refuses a second way of signing in.
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Header.Get("Authorization") != "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		download(h.attempts.Add(1), w, r)
	}))
	t.Cleanup(store.Close)
	mux.HandleFunc("/"+model+"/resolve/{revision}/{path...}", func(w http.ResponseWriter, r *http.Request) {
		path := r.PathValue("path")
		content, ok := h.files[path]
		w.Header().Set("X-Repo-Commit", revision)
		switch {
		case !ok:
			http.NotFound(w, r)
		case path == "model.safetensors":
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
			http.Redirect(w, r, store.URL, http.StatusFound)
		default:
			http.Redirect(w, r, "/api/resolve-cache/"+path, http.StatusTemporaryRedirect)
		}
	})
	mux.HandleFunc("/api/resolve-cache/{path...}", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && h.withheld.Load() == r.PathValue("path") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		content := h.files[r.PathValue("path")]
		w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		serve(w, r, content)
	})
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(h.Close)
	return h, Client{Endpoint: h.URL + "/", Home: t.TempDir(), Token: "secret"}
}

func serve(w http.ResponseWriter, r *http.Request, content string) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func serveWeights(w http.ResponseWriter, r *http.Request) {
	serve(w, r, modelFiles["model.safetensors"])
}

func reliable(_ int32, w http.ResponseWriter, r *http.Request) { serveWeights(w, r) }

// breakOff sends the first half of the weights.
func breakOff(w http.ResponseWriter) {
	content := modelFiles["model.safetensors"]
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	fmt.Fprint(w, content[:len(content)/2])
}

func wantModel(t *testing.T, c Client) {
	t.Helper()
	dir, err := c.Resolve(t.Context(), model)
	if want := filepath.Join(c.Home, "hub/models--acme--tiny/snapshots", revision); err != nil || dir != want {
		t.Errorf("got %q, %v; want %q", dir, err, want)
	}
	for path, want := range modelFiles {
		if got, err := os.ReadFile(filepath.Join(dir, path)); string(got) != want {
			t.Errorf("%s has %d bytes that are not the hub's: %v", path, len(got), err)
		}
	}
}

func wantError(t *testing.T, c Client, name, want string) {
	t.Helper()
	if _, err := c.Resolve(t.Context(), name); !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestDownloadsOnceThenWorksOffline(t *testing.T) {
	h, c := newFakeHub(t, reliable)
	if _, err := c.Find(model); !errors.Is(err, ErrNotCached) {
		t.Errorf("before the download: %v", err)
	}
	var clients sync.WaitGroup
	for range 3 {
		clients.Go(func() { wantModel(t, c) })
	}
	clients.Wait()
	if n := h.attempts.Load(); n != 1 {
		t.Errorf("the weights were downloaded %d times", n)
	}
	h.Close()
	wantModel(t, c)

	elsewhere := Client{Endpoint: h.URL, Home: t.TempDir()}
	wantError(t, elsewhere, model, "athena models pull DIR")
	wantError(t, elsewhere, DefaultReranker, "athena models pull DIR")
	if _, err := c.Export(model, elsewhere.Home); err != nil {
		t.Fatal(err)
	}
	wantModel(t, elsewhere)
}

func TestPoolingFileIsFetchedUnlessKnownAbsent(t *testing.T) {
	h, c := newFakeHub(t, reliable)
	wantModel(t, c)
	dir, _ := c.Find(model)
	if err := os.Remove(filepath.Join(dir, poolingFile)); err != nil {
		t.Fatal(err)
	}
	if wantModel(t, c); h.attempts.Load() != 1 {
		t.Error("the weights were downloaded again")
	}

	h, c = newFakeHub(t, reliable)
	delete(h.files, poolingFile)
	if _, err := c.Resolve(t.Context(), model); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Find(model); err != nil {
		t.Errorf("a model that has no pooling file: %v", err)
	}
}

func TestInterruptedDownloadIsNotTakenForAModel(t *testing.T) {
	h, c := newFakeHub(t, reliable)
	repo, _ := c.repository(model)
	// Hugging Face's tools write this after fetching any one file.
	if err := writeFile(repo.mainRef(), strings.NewReader(revision)); err != nil {
		t.Fatal(err)
	}
	h.withheld.Store("sentence_bert_config.json")
	wantError(t, c, model, "503")
	h.withheld.Store("")
	wantModel(t, c)
}

func TestHomeMayStartWithATilde(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	repo, err := Client{Home: "~/models"}.repository(model)
	if want := filepath.Join(os.Getenv("HOME"), "models/hub/models--acme--tiny"); err != nil || repo.dir != want {
		t.Errorf("got %q, %v; want %q", repo.dir, err, want)
	}
}

func TestResumesAfterABreak(t *testing.T) {
	_, c := newFakeHub(t, func(attempt int32, w http.ResponseWriter, r *http.Request) {
		switch attempt {
		case 1:
			breakOff(w)
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			if got := r.Header.Get("Range"); got != "bytes=1000000-" {
				t.Errorf("asked for %q", got)
			}
			serveWeights(w, r)
		}
	})
	var progress strings.Builder
	c.Progress = &progress
	wantError(t, c, model, "503 Service Unavailable (try again later)")
	if want := "Downloading model.safetensors of acme/tiny (2.0 MB)\n"; progress.String() != want {
		t.Errorf("progress is %q, want %q", &progress, want)
	}
	wantModel(t, c)
}

func TestStartsOverIfRangesAreIgnored(t *testing.T) {
	_, c := newFakeHub(t, func(attempt int32, w http.ResponseWriter, _ *http.Request) {
		if attempt == 1 {
			breakOff(w)
		} else {
			fmt.Fprint(w, modelFiles["model.safetensors"])
		}
	})
	wantModel(t, c)
}

func TestDiscardsAWrongFile(t *testing.T) {
	_, c := newFakeHub(t, func(attempt int32, w http.ResponseWriter, r *http.Request) {
		if attempt == 1 {
			serve(w, r, strings.ReplaceAll(modelFiles["model.safetensors"], "9", "x"))
		} else {
			serveWeights(w, r)
		}
	})
	wantError(t, c, model, "wrong checksum")
	wantModel(t, c)
}

func TestCancellingIsNoNetworkFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, c := newFakeHub(t, func(_ int32, w http.ResponseWriter, r *http.Request) {
		breakOff(w)
		cancel()
		<-r.Context().Done()
	})
	if _, err := c.Resolve(ctx, model); !errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "network") {
		t.Errorf("got %v", err)
	}
}

func TestDefaultsTrustOnlyTheirPins(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("<p>Sign in to the guest network</p>", 100))
	}))
	defer server.Close()
	wantError(t, Client{Endpoint: server.URL, Home: t.TempDir()}, DefaultReranker, "wrong checksum")
	wantError(t, Client{Endpoint: server.URL, Home: t.TempDir()}, model, "check HF_ENDPOINT")
}

func TestNames(t *testing.T) {
	_, c := newFakeHub(t, reliable)
	if dir, err := c.Resolve(t.Context(), c.Home); dir != c.Home || err != nil {
		t.Errorf("a folder gives %q, %v", dir, err)
	}
	for _, name := range []string{"", "/no/such/folder", "../up", "a/b/c", "hub.go"} {
		wantError(t, c, name, "neither a folder nor a Hugging Face name")
	}
	wantError(t, c, "acme/missing", "check the model's name")
	wantError(t, Client{Endpoint: c.Endpoint, Home: c.Home}, model, "HF_TOKEN")
	c.Home = "hub.go"
	wantError(t, c, model, "set HF_HOME")
}
