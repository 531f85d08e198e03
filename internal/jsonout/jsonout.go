// Package jsonout writes a JSON object a field at a time, and its lists an item at a time, each on a line. So a
// result of any size goes out without being held twice, and a hot caller can encode its items by hand.
package jsonout

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
)

// An Object is a JSON object that is being written. It keeps its first error for End.
type Object struct {
	w             *bufio.Writer
	fields, items int
	inList        bool
	err           error
}

// NewObject starts an object.
func NewObject(w io.Writer) *Object {
	o := &Object{w: bufio.NewWriter(w)}
	o.w.WriteByte('{')
	return o
}

// Field writes a field.
func (o *Object) Field(name string, value any) {
	o.key(name)
	o.w.Write(o.encode(value))
}

// List starts a field whose value is a list. The list ends at the next field, or with the object.
func (o *Object) List(name string) {
	o.key(name)
	o.w.WriteByte('[')
	o.inList, o.items = true, 0
}

// Item adds a value to the list.
func (o *Object) Item(value any) { o.EncodedItem(o.encode(value)) }

// EncodedItem adds to the list a value that is JSON already.
func (o *Object) EncodedItem(encoded []byte) {
	if o.items > 0 {
		o.w.WriteByte(',')
	}
	o.items++
	o.w.WriteByte('\n')
	o.w.Write(encoded)
}

// End ends the object and its line.
func (o *Object) End() error {
	o.endList()
	o.w.WriteString("}\n")
	return cmp.Or(o.err, o.w.Flush())
}

func (o *Object) key(name string) {
	o.endList()
	if o.fields > 0 {
		o.w.WriteString(",\n")
	}
	o.fields++
	o.w.Write(append(AppendString(nil, name), ':'))
}

func (o *Object) endList() {
	if o.inList {
		o.w.WriteByte(']')
	}
	o.inList = false
}

func (o *Object) encode(value any) []byte {
	encoded, err := Marshal(value)
	o.err = cmp.Or(o.err, err)
	return encoded
}

// AppendString appends a text as a JSON string.
func AppendString(b []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			encoded, _ := Marshal(text) // a string always encodes
			return append(b, encoded...)
		}
	}
	return append(append(append(b, '"'), text...), '"')
}

// Marshal is [json.Marshal], but leaves < and & as they are.
func Marshal(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}
