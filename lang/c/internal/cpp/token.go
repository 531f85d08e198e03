package cpp

import (
	"sort"
	"strings"

	"transcheck/ir"
)

// A Kind is the class of a preprocessing token.
type Kind uint8

// The kinds of token.
const (
	end Kind = iota // of a file, a directive or an argument
	Name
	Number
	String
	Character
	Punctuator
	Other  // a stray character, or a quotation that its line does not close
	Pragma // a whole #pragma or _Pragma; Text is what follows the word `pragma`
)

// A Token is a preprocessing token.
type Token struct {
	Text  string
	At    Place  // of the token, or of the outermost macro call that made it
	Macro *Macro // the innermost macro without parameters that made it, or nil
	Kind  Kind

	spaced   bool // white space precedes it
	first    bool // it starts its line
	noExpand bool // it was met while the macro of its name was being expanded
}

// A Place is the bytes of a file from Start up to End.
type Place struct {
	File       *File
	Start, End int32
}

// Errorf returns an error at the start of p.
func (p Place) Errorf(format string, args ...any) *ir.Error {
	return p.File.Errorf(ir.Pos(p.Start+1), format, args...)
}

// through returns p, lengthened to the end of a later place in the same file.
func (p Place) through(last Place) Place {
	if last.File == p.File {
		p.End = max(p.End, last.End)
	}
	return p
}

// A File is a source or a header.
type File struct {
	*ir.Source
	System bool // it belongs to the compiler or to the C library

	text    string      // with trigraphs replaced, lines spliced, and every line end a \n
	gaps    []gap       // where text is shorter than the source
	skipped map[int]int // for each group that has been skipped, the offset of the directive that ends it
	lines   []int       // the offsets of the line ends, once they are needed
}

// A gap says that, from an offset in a file's text on, the source is ahead by some bytes.
type gap struct{ from, ahead int }

// newFile does translation phases 1 and 2. Like gcc, it lets blanks follow the backslash of a splice.
func newFile(source *ir.Source, trigraphs bool) *File {
	f := &File{Source: source}
	special := "\\\r"
	if trigraphs {
		special += "?"
	}
	var text strings.Builder
	text.Grow(len(source.Text))
	rest := string(source.Text)
	for {
		plain := strings.IndexAny(rest, special)
		if plain < 0 {
			break
		}
		text.WriteString(rest[:plain])
		meaning, size := readCharacter(rest[plain:])
		text.WriteString(meaning)
		rest = rest[plain+size:]
		if size != len(meaning) {
			f.gaps = append(f.gaps, gap{text.Len(), len(source.Text) - len(rest) - text.Len()})
		}
	}
	text.WriteString(rest)
	f.text = text.String()
	return f
}

// readCharacter returns what the start of a text stands for, and how many bytes that takes.
func readCharacter(text string) (meaning string, size int) {
	if size := lineEndSize(text); size > 0 {
		return "\n", size
	}
	meaning, size = text[:1], 1
	if len(text) > 2 && text[:2] == "??" {
		if i := strings.IndexByte(`=/'()!<>-`, text[2]); i >= 0 {
			meaning, size = `#\^[]|{}~`[i:i+1], 3
		}
	}
	if meaning == `\` {
		after := strings.TrimLeft(text[size:], " \t\f\v")
		if lineEnd := lineEndSize(after); lineEnd > 0 {
			return "", len(text) - len(after) + lineEnd
		}
	}
	return meaning, size
}

func lineEndSize(text string) int {
	switch {
	case strings.HasPrefix(text, "\r\n"):
		return 2
	case text != "" && (text[0] == '\r' || text[0] == '\n'):
		return 1
	}
	return 0
}

// place returns where a stretch of f.text lies in the source.
func (f *File) place(start, end int) Place {
	return Place{f, f.sourceOffset(start), f.sourceOffset(max(start, end-1)) + 1}
}

func (f *File) sourceOffset(offset int) int32 {
	if i := sort.Search(len(f.gaps), func(i int) bool { return f.gaps[i].from > offset }); i > 0 {
		offset += f.gaps[i-1].ahead
	}
	return int32(offset)
}

// line returns the number of the line that holds an offset of the source.
func (f *File) line(offset int32) int {
	if f.lines == nil {
		f.lines = []int{}
		for i, c := range f.Text {
			if c == '\n' || c == '\r' && (i+1 == len(f.Text) || f.Text[i+1] != '\n') {
				f.lines = append(f.lines, i)
			}
		}
	}
	return sort.SearchInts(f.lines, int(offset)) + 1
}

// spell returns the text of some tokens, with a space wherever they had any.
func spell(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.spaced {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

var digraphs = map[string]string{"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##"}

// Meaning returns the token's text, or for a digraph the punctuator that it stands for.
func (t *Token) Meaning() string {
	if t.Kind == Punctuator && len(t.Text) > 1 {
		if plain, ok := digraphs[t.Text]; ok {
			return plain
		}
	}
	return t.Text
}
