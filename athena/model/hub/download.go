package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	// stallTimeout ends a request that has brought nothing for so long.
	stallTimeout = 30 * time.Second
	// announcedSize is the size from which a download is worth mentioning.
	announcedSize = 1 << 20
)

// fetch downloads one file, and tries again for as long as that gets further.
func (c Client) fetch(ctx context.Context, resource string, f file, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return unwritable(err)
	}
	// The name is fixed so that a later run can carry on.
	partial, err := os.OpenFile(path+".incomplete", os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return unwritable(err)
	}
	defer partial.Close()
	have, err := partial.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	bar := c.newBar(resource, f)
	defer func() { _ = bar.Exit() }()
	for have < f.size {
		reached, err := c.resume(ctx, resource, partial, have, bar)
		if reached <= have {
			return cmp.Or(err, unreachable(io.ErrUnexpectedEOF))
		}
		have = reached
	}
	if err := f.verify(partial); err != nil {
		return errors.Join(err, partial.Close(), os.Remove(partial.Name()))
	}
	if err := partial.Sync(); err != nil {
		return unwritable(err)
	}
	return os.Rename(partial.Name(), path)
}

// resume continues a partial file from offset, and returns its new length.
func (c Client) resume(ctx context.Context, resource string, partial *os.File, offset int64, bar *progressbar.ProgressBar) (int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing arrived for %v", stallTimeout)) })
	defer stall.Stop()
	response, err := c.request(ctx, http.MethodGet, resource, offset)
	if err != nil {
		return offset, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		offset = 0
	}
	_ = bar.Set64(offset)
	progress := observer(func(n int) {
		stall.Reset(stallTimeout)
		_ = bar.Add(n)
	})
	body := io.LimitReader(response.Body, bar.GetMax64()-offset)
	n, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(partial, offset), progress), body)
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		err = unwritable(err)
	} else if err != nil {
		err = unreachable(err)
	}
	return offset + n, err
}

// An observer is told the size of every write.
type observer func(n int)

func (o observer) Write(p []byte) (int, error) {
	o(len(p))
	return len(p), nil
}

func (c Client) newBar(resource string, f file) *progressbar.ProgressBar {
	if f.size >= announcedSize {
		name, _, _ := strings.Cut(resource, "/resolve/")
		fmt.Fprintf(c.progress(), "Downloading %s of %s (%s)\n", f.path, name, humanize.Bytes(uint64(f.size)))
		if out, ok := c.Progress.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
			return progressbar.NewOptions64(f.size, progressbar.OptionSetWriter(out), progressbar.OptionShowBytes(true),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
	}
	return progressbar.DefaultBytesSilent(f.size)
}

func (f file) verify(content *os.File) error {
	hash := sha256.New()
	if len(f.checksum) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", f.size)
	}
	if _, err := io.Copy(hash, io.NewSectionReader(content, 0, f.size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != f.checksum {
		return fmt.Errorf("%s arrived with the wrong checksum and was discarded (try again; if it repeats, check HF_ENDPOINT and the proxy)", f.path)
	}
	return nil
}
