// Package ollama calls models on an Ollama server. It turns off the server's
// silent defaults (cut prompts, shifted windows, thinking), bounds the calls in
// flight, charges their tokens to the question, and reports an outage once.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
)

// lookupTimeout bounds the calls that run no model. One precedes every other
// call, so a dead server costs a question no more than this.
const lookupTimeout = 5 * time.Second

// Options configures a Client.
type Options struct {
	// Host is written as for Ollama itself: "gpu-1", "gpu-1:11434" or a URL.
	Host string
	// ContextTokens is the window to ask for, if the model has as much.
	ContextTokens int
	// Concurrency bounds the calls in flight to each model.
	Concurrency int
	// Timeout bounds one call to a loaded model.
	Timeout time.Duration
	// AllowRemote permits models that send their prompts off-site.
	AllowRemote bool
	// The prices are for a million tokens.
	PromptPrice, CompletionPrice float64
	// Alert tells the admins of a trouble. It must not be nil.
	Alert func(ctx context.Context, key, text string)
}

// Client is an Ollama server. It is safe for concurrent use.
type Client struct {
	api     *api.Client
	host    *url.URL
	options Options

	mu     sync.Mutex
	models []*Model
	// failing holds the models whose last call failed. One outage lasts for as
	// long as it holds any.
	failing  map[*Model]bool
	lastBusy time.Time
}

// New checks the options. It does not call the server.
func New(options Options) (*Client, error) {
	host, err := parseHost(options.Host)
	if err != nil {
		return nil, err
	}
	return &Client{api: api.NewClient(host, http.DefaultClient), host: host, options: options, failing: map[*Model]bool{}}, nil
}

func parseHost(raw string) (*url.URL, error) {
	bare := !strings.Contains(raw, "://")
	if bare {
		raw = "http://" + raw
	}
	host, err := url.Parse(raw)
	if err != nil || host.Host == "" || host.Scheme != "http" && host.Scheme != "https" {
		return nil, errors.New("OLLAMA_HOST must look like http://host:11434")
	}
	name, port := host.Hostname(), host.Port()
	// The server reads the same variable, and there it says where to listen.
	if name == "" || net.ParseIP(name).IsUnspecified() {
		name = "127.0.0.1"
	}
	if bare {
		port = cmp.Or(port, "11434")
	}
	host.Host = strings.TrimSuffix(net.JoinHostPort(name, port), ":")
	return host, nil
}

// Model returns a model that writes text. It does not call the server.
func (c *Client) Model(name string) *Model {
	return c.add(name, writing)
}

func (c *Client) add(name string, job job) *Model {
	model := &Model{client: c, name: name, job: job, slots: make(chan struct{}, c.options.Concurrency)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.models = append(c.models, model)
	return model
}

// briefly gives the context for a call that runs no model.
func (c *Client) briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, min(lookupTimeout, c.options.Timeout))
}
