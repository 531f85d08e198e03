package ir

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on every file that we read.
const (
	MaxFileSize = 256 << 20
	MaxNesting  = 1000  // of blocks, brackets and prefix operators
	MaxHeight   = 10000 // of an expression's tree, which a chain of operators adds to
)

// A Source is the text of a file, as UTF-8. What is parsed from it shares its bytes, so they must never change.
type Source struct {
	Name string
	Text []byte
	// Marked says that the file starts with UTF-8's byte-order mark, which Text lacks.
	Marked bool
}

// ByteOrderMark is what a file that is Marked starts with.
const ByteOrderMark = "\xef\xbb\xbf"

// Saved returns a text as the source's file would hold it: after a byte-order mark, if that had one.
func (s *Source) Saved(text []byte) []byte {
	if s.Marked {
		return append([]byte(ByteOrderMark), text...)
	}
	return text
}

// NewSource returns the text of a file. A byte-order mark names its encoding; without one it is UTF-8.
func NewSource(name string, data []byte) (*Source, error) {
	if len(data) > MaxFileSize {
		return nil, tooLarge(name)
	}
	if text, marked := bytes.CutPrefix(data, []byte(ByteOrderMark)); marked {
		return &Source{Name: name, Text: text, Marked: true}, nil
	}
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // spares the usual file a copy
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return &Source{Name: name, Text: data}, nil
}

// ReadSource reads a file. One past MaxFileSize is refused unread.
func ReadSource(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileSize {
		return nil, tooLarge(path)
	}
	return readSource(path, file, info.Size())
}

// ReadSourceFrom reads a stream, such as standard input, and stops once it is past MaxFileSize.
func ReadSourceFrom(name string, r io.Reader) (*Source, error) { return readSource(name, r, 0) }

func readSource(name string, r io.Reader, size int64) (*Source, error) {
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(r, MaxFileSize+1)); err != nil {
		return nil, err
	}
	return NewSource(name, buf.Bytes())
}

func tooLarge(name string) error {
	cause := fmt.Sprintf("the file is larger than the limit of %d MB", MaxFileSize>>20)
	return &Error{File: name, Line: 1, Column: 1, Cause: cause}
}

// A Pos is a byte offset in a Source, plus one. Zero is no position.
type Pos int32

// An Error is a fault in a file. It prints as `file:line:column: cause`.
type Error struct {
	File         string
	Line, Column int    // from 1; the column counts characters
	Cause        string // with its "did you mean", if any
	Text         string // the line, for a caret to point into
	Remedy       Remedy // zero if no option would help
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Cause) }

// Errorf returns an error at a position of s.
func (s *Source) Errorf(pos Pos, format string, args ...any) *Error {
	at := min(max(int(pos)-1, 0), len(s.Text))
	start := bytes.LastIndexByte(s.Text[:at], '\n') + 1
	line, _, _ := bytes.Cut(s.Text[start:], []byte{'\n'})
	return &Error{
		File:   s.Name,
		Line:   bytes.Count(s.Text[:start], []byte{'\n'}) + 1,
		Column: utf8.RuneCount(s.Text[start:at]) + 1,
		Cause:  fmt.Sprintf(format, args...),
		Text:   string(bytes.TrimSuffix(line, []byte{'\r'})),
	}
}
