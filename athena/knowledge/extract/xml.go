package extract

import (
	"encoding/xml"
	"errors"
	"slices"
	"strconv"
)

// maxDepth bounds the nesting of XML elements.
const maxDepth = 256

// element is an XML element without its namespace. Its methods accept nil, so
// that a missing child reads as an empty one.
type element struct {
	name     string
	attrs    []xml.Attr
	children []*element
	text     string
}

// child follows a path of names, taking the first of each.
func (e *element) child(names ...string) *element {
	if e == nil || len(names) == 0 {
		return e
	}
	for _, child := range e.children {
		if child.name == names[0] {
			return child.child(names[1:]...)
		}
	}
	return nil
}

func (e *element) all(name string) (found []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

// attr prefers an attribute with a prefix: a slide has both id and r:id.
func (e *element) attr(name string) (value string) {
	if e == nil {
		return ""
	}
	for _, a := range e.attrs {
		if a.Name.Local == name && (value == "" || a.Name.Space != "") {
			value = a.Value
		}
	}
	return value
}

func (e *element) number(name string) int {
	n, _ := strconv.Atoi(e.attr(name))
	return n
}

// is reads an attribute that is false unless it says otherwise.
func (e *element) is(name string) bool { return e.attr(name) == "1" || e.attr(name) == "true" }

// on reads a switch, which is on if it is there and does not say otherwise.
func (e *element) on() bool {
	return e != nil && !slices.Contains([]string{"0", "false", "off"}, e.attr("val"))
}

// walk visits the elements below e, going into those for which visit is true.
// It leaves out the second copy that Office keeps for older readers.
func (e *element) walk(visit func(*element) bool) {
	if e == nil {
		return
	}
	for _, child := range e.children {
		if child.name != "Fallback" && visit(child) {
			child.walk(visit)
		}
	}
}

// treeBuilder turns tokens into a tree for each wanted element.
type treeBuilder struct {
	wanted []string
	visit  func(*element)

	open     []*element
	text     []byte // since the last tag
	elements int    // in the open tree
	trees    int
	allText  int
}

func (t *treeBuilder) add(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		return t.start(token)
	case xml.CharData:
		if last := len(t.open) - 1; last >= 0 && t.open[last].name == "t" {
			t.text = append(t.text, token...)
			if t.allText += len(token); t.allText > maxTextBytes {
				return errTooMuchText
			}
		}
	case xml.EndElement:
		if last := len(t.open) - 1; last >= 0 {
			closed := t.open[last]
			closed.text, t.text, t.open = string(t.text), t.text[:0], t.open[:last]
			if last == 0 {
				t.elements, t.trees = 0, t.trees+1
				t.visit(closed)
			}
		}
	}
	return nil
}

func (t *treeBuilder) start(tag xml.StartElement) error {
	if len(t.open) == 0 && !slices.Contains(t.wanted, tag.Name.Local) {
		return nil
	}
	if t.elements += 1 + len(tag.Attr)/4; max(t.elements, t.trees) > maxCells {
		return errTooManyCells
	}
	if len(t.open) == maxDepth {
		return errors.New("its XML is nested too deeply")
	}
	e := &element{name: tag.Name.Local, attrs: tag.Attr}
	if last := len(t.open) - 1; last >= 0 {
		t.open[last].children = append(t.open[last].children, e)
	}
	t.open = append(t.open, e)
	return nil
}
