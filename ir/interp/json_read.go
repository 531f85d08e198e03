package interp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"transcheck/ir"
)

// An item is a JSON value with its place in the file, which encoding/json's own trees do not keep.
type item struct {
	pos   ir.Pos
	token json.Token // the opening delimiter of a list or an object
	items []item     // of an object, keys and values in turn
}

func (it item) isList() bool   { return it.token == json.Delim('[') }
func (it item) isObject() bool { return it.token == json.Delim('{') }

// A jsonReader keeps its first error, and goes on with zero values.
type jsonReader struct {
	source  *ir.Source
	decoder *json.Decoder
	err     error
}

func (p *jsonReader) document(source *ir.Source) item {
	p.source, p.decoder = source, json.NewDecoder(bytes.NewReader(source.Text))
	p.decoder.UseNumber()
	root := p.item(0)
	if pos := p.pos(); int(pos) <= len(source.Text) {
		p.failf(pos, "there is more text after the JSON")
	}
	return root
}

func (p *jsonReader) failf(pos ir.Pos, format string, args ...any) {
	if p.err == nil {
		p.err = p.source.Errorf(pos, format, args...)
	}
}

// pos returns the position of the next token.
func (p *jsonReader) pos() ir.Pos {
	rest := bytes.TrimLeft(p.source.Text[p.decoder.InputOffset():], " \t\r\n,:")
	return ir.Pos(len(p.source.Text) - len(rest) + 1)
}

func (p *jsonReader) token() item {
	it := item{pos: p.pos()}
	var err error
	it.token, err = p.decoder.Token()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		p.failf(it.pos, "the JSON ends too soon")
	} else if err != nil {
		p.failf(it.pos, "not JSON: %v", err)
	}
	return it
}

func (p *jsonReader) item(depth int) item {
	it := p.token()
	if depth > ir.MaxNesting {
		p.failf(it.pos, "nested more than %d levels deep", ir.MaxNesting)
	}
	if it.isList() || it.isObject() {
		for p.err == nil && p.decoder.More() {
			it.items = append(it.items, p.item(depth+1))
		}
		p.token()
	}
	return it
}

// fields returns the values of an object for those keys; one that is absent has no position.
func (p *jsonReader) fields(it item, what string, keys ...string) map[string]item {
	values := map[string]item{}
	if !it.isObject() {
		p.failf(it.pos, "%s must be an object", what)
	}
	for i := 0; p.err == nil && i < len(it.items); i += 2 {
		key, _ := it.items[i].token.(string)
		switch {
		case !slices.Contains(keys, key):
			p.failf(it.items[i].pos, "%s has no %q%s", what, key, ir.DidYouMean(key, keys))
		case values[key].pos != 0:
			p.failf(it.items[i].pos, "%q is given twice", key)
		default:
			values[key] = it.items[i+1]
		}
	}
	return values
}

// list takes null for an empty list.
func (p *jsonReader) list(it item) []item {
	if it.token != nil && !it.isList() {
		p.failf(it.pos, "expected a list")
		return nil
	}
	return it.items
}
