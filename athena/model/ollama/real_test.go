package ollama_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/athena-bot/athena/athena/model/ollama"
	"github.com/athena-bot/athena/athena/model/ollama/ollamatest"
)

// TestRealServer checks what the scripted server takes for granted.
func TestRealServer(t *testing.T) {
	host := ollamatest.RealHost(t)
	_, client := serve(t, well, func(o *ollama.Options) { o.Host = host })
	model := client.Model(ollamatest.RealModel)
	say := func(text string, maxTokens int) error {
		_, err := model.Chat(t.Context(), ollama.Chat{Messages: []ollama.Message{{Role: ollama.User, Text: text}}, MaxTokens: maxTokens})
		return err
	}
	if details, err := model.Describe(t.Context()); err != nil || details.Tools || details.Window != 8192 || len(details.Digest) != 64 {
		t.Fatalf("described as %+v, %v", details, err)
	}
	if err := say("Write a long story.", 2); !errors.Is(err, ollama.ErrCut) {
		t.Errorf("a reply over its limit gave %v", err)
	}
	if err := say(strings.Repeat("hello there ", 5000), 2); !errors.Is(err, ollama.ErrRefused) {
		t.Errorf("a prompt over the window gave %v", err)
	}
	const prompt = "<|im_start|>system\nYou are a helpful AI assistant.<|im_end|>\n" +
		"<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\nThe capital of France is"
	completion, err := model.Complete(t.Context(), prompt, 400)
	if err != nil || completion.Opening["Paris"] < 0.3 {
		t.Errorf("completed with %+v, %v", completion, err)
	}
	wantFailure(t, client.Model("absent"), "`ollama pull absent`")
	_, astray := serve(t, well, func(o *ollama.Options) { o.Host = host + "/v1" })
	wantFailure(t, astray.Model(ollamatest.RealModel), "correct OLLAMA_HOST")
}
