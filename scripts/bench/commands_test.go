//go:build linux

package bench

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/athena-bot/athena/athena"
)

// BenchmarkHelp is the cost of loading the program and of its packages' init.
func BenchmarkHelp(b *testing.B) {
	measure(b, func() usage { return company{}.run(b, "--help") })
}

func BenchmarkCommands(b *testing.B) {
	eachSize(b, []int{small, large}, func(b *testing.B, c company) {
		for _, command := range []string{"gaps list", "gaps export", "gaps stats", "docs list", "report -"} {
			b.Run(strings.TrimSuffix(command, " -"), func(b *testing.B) {
				measure(b, func() usage { return c.run(b, strings.Fields(command)...) })
			})
		}
		b.Run("eval", func(b *testing.B) {
			questions := filepath.Join(b.TempDir(), "questions.jsonl")
			writeFile(b, questions, jsonLines(b, workQuestions()[:50]))
			measure(b, func() usage { return c.run(b, "eval", questions) })
		})
		b.Run("longest question", func(b *testing.B) {
			s := c.session(b)
			measure(b, func() usage { return usage{wall: s.ask(b, longestQuestion()).took} })
			b.ReportMetric(s.end(b).peakMB, "peak-MB")
		})
	})
}

func BenchmarkBackup(b *testing.B) {
	eachSize(b, []int{small, large}, func(b *testing.B, c company) {
		file := filepath.Join(b.TempDir(), "backup")
		save := func() usage {
			must(b, os.RemoveAll(file))
			return c.run(b, "backup", file)
		}
		b.Run("save", func(b *testing.B) { measure(b, save) })
		b.Run("restore", func(b *testing.B) {
			if _, err := os.Stat(file); err != nil {
				save()
			}
			measure(b, func() usage { return company{data: b.TempDir()}.run(b, "restore", file) })
		})
	})
}

func jsonLines(b *testing.B, questions []string) string {
	var lines strings.Builder
	for _, question := range questions {
		must(b, json.NewEncoder(&lines).Encode(map[string]string{"question": question}))
	}
	return lines.String()
}

// longestQuestion has as much prose pasted under it as Athena takes.
func longestQuestion() string {
	text, w := firstQuestion, newWriter(-1)
	for next := w.paragraph(); len(text)+len(next) < athena.MaxQuestionBytes; next = w.paragraph() {
		text += "\n" + next
	}
	return text
}
