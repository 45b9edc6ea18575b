package sourcetest

import (
	"net/http"
	"net/http/cgi" //nolint:gosec // serves a test's own repository on loopback
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Repository is a real Git repository, served by git itself at URL/team/docs.git.
type Repository struct {
	Server
	// Dir is its work tree.
	Dir string
	t   testing.TB
}

// NewRepository starts a repository with the branch main, which asks for this
// password if it is not empty. Without git it skips the test.
func NewRepository(t testing.TB, password string) *Repository {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not installed")
	}
	root := t.TempDir()
	r := &Repository{Dir: filepath.Join(root, "team", "docs.git"), t: t}
	r.write("README.md", "")
	r.Git("init", "--initial-branch=main")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	r.start(t, func(w http.ResponseWriter, request *http.Request) {
		if _, given, _ := request.BasicAuth(); given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, request)
	})
	return r
}

// Put commits a file's content. Empty content deletes it.
func (r *Repository) Put(name, content string) {
	r.write(name, content)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--message", "Change "+name)
}

func (r *Repository) write(name, content string) {
	path := filepath.Join(r.Dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil && content == "" {
		err = os.RemoveAll(path)
	} else if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// Git runs a command in the work tree, without the user's settings.
func (r *Repository) Git(args ...string) {
	command := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = r.Dir, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	if output, err := command.CombinedOutput(); err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}
