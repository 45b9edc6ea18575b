package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"
)

// spec is the part of tokenizer.json that encoding needs.
type spec struct {
	AddedTokens []struct {
		ID      int
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer    normalizerSpec `json:"normalizer"`
	PreTokenizer  splitterSpec   `json:"pre_tokenizer"`
	PostProcessor templateSpec   `json:"post_processor"`
	Model         modelSpec      `json:"model"`
}

type modelSpec struct {
	Type         string
	Vocab        json.RawMessage `json:",omitempty"`
	UnknownID    int32           `json:"unk_id"`
	UnknownToken string          `json:"unk_token"`
	Continuation string          `json:"continuing_subword_prefix"`
	LongestWord  int             `json:"max_input_chars_per_word"`
	ByteFallback bool            `json:"byte_fallback"`

	// These two are derived from the vocabulary.
	LongestPiece int // in characters
	LowestScore  float32
}

// A piece is an entry of the vocabulary. Its id is its position.
type piece struct {
	text  string
	score float32
}

// UnmarshalJSON reads a Unigram entry: [text, score].
func (p *piece) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&p.text, &p.score})
}

// readSpec returns the vocabulary apart, with the special tokens blanked so
// that no text can match them.
func readSpec(path string) (spec, []piece, error) {
	var s spec
	data, err := os.ReadFile(path)
	if err != nil {
		return s, nil, err
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, nil, err
	}
	pieces, err := s.Model.takePieces()
	if err != nil {
		return s, nil, err
	}
	for _, p := range pieces {
		s.Model.LongestPiece = max(s.Model.LongestPiece, utf8.RuneCountInString(p.text))
		s.Model.LowestScore = min(s.Model.LowestScore, p.score)
	}
	for _, token := range s.AddedTokens {
		if !token.Special {
			return s, nil, unsupported("added token", token.Content)
		}
		if uint(token.ID) < uint(len(pieces)) {
			pieces[token.ID].text = ""
		}
	}
	return s, pieces, nil
}

func (m *modelSpec) takePieces() ([]piece, error) {
	vocab := m.Vocab
	m.Vocab = nil
	if m.Type == "" && m.Continuation != "" { // Older files leave the type out.
		m.Type = "WordPiece"
	} else if m.Type == "" && len(vocab) > 0 && vocab[0] == '[' {
		m.Type = "Unigram"
	}
	switch {
	case m.ByteFallback:
		return nil, unsupported("option", "byte_fallback")
	case m.Type == "Unigram":
		var pieces []piece
		err := json.Unmarshal(vocab, &pieces)
		return pieces, err
	case m.Type == "WordPiece":
		return m.wordPieces(vocab)
	}
	return nil, unsupported("vocabulary", cmp.Or(m.Type, "BPE"))
}

func (m *modelSpec) wordPieces(vocab []byte) ([]piece, error) {
	var ids map[string]uint32
	if err := json.Unmarshal(vocab, &ids); err != nil {
		return nil, err
	}
	pieces := make([]piece, len(ids))
	for text, id := range ids {
		if int(id) >= len(pieces) {
			return nil, errors.New("the vocabulary's ids have gaps")
		}
		pieces[id].text = text
	}
	m.UnknownID = int32(ids[m.UnknownToken])
	return pieces, nil
}

func unsupported(part, name string) error {
	return fmt.Errorf("the tokenizer's %s %q is not supported: choose a BERT or XLM-RoBERTa model", part, name)
}
