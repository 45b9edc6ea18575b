package bert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/athena-bot/athena/athena/model/kernel"
)

const (
	weightsFile   = "model.safetensors"
	tokenizerFile = "tokenizer.json"
	configFile    = "config.json"

	// maxTokens is the longest input of any model.
	maxTokens = 512
	minTokens = 8
)

// config is the part of config.json that the encoder needs.
type config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int     `json:"max_position_embeddings"`
	TokenTypes   int     `json:"type_vocab_size"`
	Vocabulary   int     `json:"vocab_size"`
	PadID        int     `json:"pad_token_id"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

func readConfig(dir string) (config, error) {
	for _, name := range []string{configFile, tokenizerFile, weightsFile} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return config{}, fmt.Errorf("%w (a model's folder holds %s, %s and %s)", err, configFile, tokenizerFile, weightsFile)
		}
	}
	c := config{PositionType: "absolute", Epsilon: 1e-12}
	if err := readJSON(dir, configFile, &c); err != nil {
		return c, err
	}
	switch {
	case c.Type != "bert" && c.Type != "xlm-roberta":
		return c, unsupported("the architecture %q", c.Type)
	case c.Activation != "gelu":
		return c, unsupported("the activation %q", c.Activation)
	case c.PositionType != "absolute":
		return c, unsupported("the position embedding %q", c.PositionType)
	case min(c.Hidden, c.Intermediate, c.Heads, c.Layers, c.TokenTypes) < 1 || c.PadID < 0 || c.maxTokens() < minTokens:
		return c, fmt.Errorf("%s lacks some of the model's sizes", configFile)
	case c.Hidden%kernel.Block != 0 || c.Intermediate%kernel.Block != 0 || c.Hidden%(c.Heads*kernel.HeadBlock) != 0:
		return c, unsupported("a width of %d in %d heads", c.Hidden, c.Heads)
	}
	return c, nil
}

// firstPosition is where the position table starts: RoBERTa's, after its padding id.
func (c config) firstPosition() int {
	if c.Type == "bert" {
		return 0
	}
	return c.PadID + 1
}

func (c config) maxTokens() int { return min(c.Positions-c.firstPosition(), maxTokens) }

// readJSON leaves v as it is if there is no such file.
func readJSON(dir, name string, v any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	return nil
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf(format+" is not supported (docs/models.md lists what is)", args...)
}
