package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type splitterSpec struct {
	Type           string
	Pretokenizers  []splitterSpec
	Replacement    string
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	PrependScheme  string `json:"prepend_scheme"`
	Split          *bool
}

// A splitter yields the words of a text. It stops, and returns false, as soon
// as yield does.
type splitter func(text string, yield func(word string) bool) bool

func newSplitter(s splitterSpec) (splitter, error) {
	switch s.Type {
	case "WhitespaceSplit":
		return splitAtSpaces, nil
	case "BertPreTokenizer":
		return splitter(splitAtSpaces).then(splitAtPunctuation), nil
	case "Metaspace":
		if !orTrue(s.AddPrefixSpace) || !orTrue(s.Split) || s.PrependScheme != "" && s.PrependScheme != "always" {
			return nil, unsupported("variant of", s.Type)
		}
		return splitBefore(s.Replacement), nil
	case "Sequence":
		all := splitter(func(text string, yield func(string) bool) bool { return yield(text) })
		for _, step := range s.Pretokenizers {
			next, err := newSplitter(step)
			if err != nil {
				return nil, err
			}
			all = all.then(next)
		}
		return all, nil
	}
	return nil, unsupported("pre-tokenizer", s.Type)
}

func orTrue(option *bool) bool { return option == nil || *option }

func (s splitter) then(next splitter) splitter {
	return func(text string, yield func(string) bool) bool {
		return s(text, func(word string) bool { return next(word, yield) })
	}
}

func splitAtSpaces(text string, yield func(string) bool) bool {
	for word := range strings.FieldsSeq(text) {
		if !yield(word) {
			return false
		}
	}
	return true
}

// splitAtPunctuation makes each punctuation mark a word of its own.
func splitAtPunctuation(text string, yield func(string) bool) bool {
	for text != "" {
		end := strings.IndexFunc(text, isPunctuation)
		if end < 0 {
			end = len(text)
		} else if end == 0 {
			_, end = utf8.DecodeRuneInString(text)
		}
		if !yield(text[:end]) {
			return false
		}
		text = text[end:]
	}
	return true
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// splitBefore writes spaces as mark, and starts every word with one.
func splitBefore(mark string) splitter {
	return func(text string, yield func(string) bool) bool {
		if text == "" {
			return true
		}
		text = strings.TrimPrefix(strings.ReplaceAll(text, " ", mark), mark)
		for word := range strings.SplitSeq(text, mark) {
			if !yield(mark + word) {
				return false
			}
		}
		return true
	}
}
