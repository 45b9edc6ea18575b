package hub

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// The files that say how an embedding model's tokens become one vector.
const modulesFile, poolingFile = "modules.json", "1_Pooling/config.json"

// The files that a model must have, and those that are used if it has them.
// They are written in this order, and the pooling file shows that all are there.
var (
	requiredFiles = []string{"config.json", "tokenizer.json", "model.safetensors"}
	optionalFiles = []string{modulesFile, "sentence_bert_config.json", "config_sentence_transformers.json", poolingFile}
)

// A repository is one model's place in the cache.
type repository struct{ name, dir string }

// A snapshot is the files that are needed from one revision.
type snapshot struct {
	revision string
	files    []file
}

type file struct {
	path string
	size int64
	// checksum is a SHA-256, or Git's object id where the hub gives no other.
	checksum string
}

// isAt trusts the size, since a file gets its name only once it is verified.
func (f file) isAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == f.size
}

func (r repository) folder(s snapshot) string { return filepath.Join(r.dir, "snapshots", s.revision) }

func (r repository) mainRef() string { return filepath.Join(r.dir, "refs", "main") }

// absenceMark is where Hugging Face's tools note that a revision has no such file.
func (r repository) absenceMark(s snapshot, path string) string {
	return filepath.Join(r.dir, ".no_exist", s.revision, path)
}

func (s snapshot) has(path string) bool {
	return slices.ContainsFunc(s.files, func(f file) bool { return f.path == path })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r repository) cached() (snapshot, bool) {
	if s, ok := pinned(r.name); ok {
		return s, !slices.ContainsFunc(s.files, func(f file) bool { return !f.isAt(filepath.Join(r.folder(s), f.path)) })
	}
	revision, err := os.ReadFile(r.mainRef())
	if err != nil {
		return snapshot{}, false
	}
	s := snapshot{revision: strings.TrimSpace(string(revision))}
	for _, path := range slices.Concat(requiredFiles, optionalFiles) {
		if exists(filepath.Join(r.folder(s), path)) {
			s.files = append(s.files, file{path: path})
		} else if slices.Contains(requiredFiles, path) {
			return s, false
		}
	}
	// Another program may have fetched the weights alone, and the wrong pooling gives wrong vectors.
	return s, s.has(poolingFile) || exists(r.absenceMark(s, poolingFile)) || exists(r.absenceMark(s, modulesFile))
}

// record makes a complete snapshot the one that its name means from now on.
func (r repository) record(s snapshot) error {
	if _, ok := pinned(r.name); ok {
		return nil
	}
	if !s.has(poolingFile) {
		if err := writeFile(r.absenceMark(s, poolingFile), strings.NewReader("")); err != nil {
			return err
		}
	}
	return writeFile(r.mainRef(), strings.NewReader(s.revision))
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeFile(to, source)
}

func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if _, err := io.Copy(pending, content); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
