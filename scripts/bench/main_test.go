//go:build linux

// Package bench times the built program, with the real models, on generated
// companies of several sizes. docs/speed.md has the figures.
package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

var keep = flag.String("keep", "", "`folder` that keeps the generated companies for later runs, and for profiling")

// scratch holds the program and, without -keep, the companies.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "athena-bench"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(scratch, "athena")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/athena").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return binary, nil
})

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// writeFile dates the file in the past, since a sync reads a fresh file twice.
func writeFile(b *testing.B, path, text string) {
	must(b, os.MkdirAll(filepath.Dir(path), 0o700))
	must(b, os.WriteFile(path, []byte(text), 0o600))
	past := time.Now().Add(-time.Hour)
	must(b, os.Chtimes(path, past, past))
}

// timings are how long each of several runs took.
type timings []time.Duration

// quantile is in milliseconds.
func (t timings) quantile(share float64) float64 {
	slices.Sort(t)
	return t[int(share*float64(len(t)))].Seconds() * 1000
}

func (t timings) median() float64 { return t.quantile(0.5) }

// baseline is the first figure of a benchmark, which the later ones are compared with.
type baseline float64

func (first *baseline) compare(b *testing.B, figure float64, unit string) {
	if *first == 0 {
		*first = baseline(figure)
	}
	b.ReportMetric(figure/float64(*first), unit)
}
