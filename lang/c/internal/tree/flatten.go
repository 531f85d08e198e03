package tree

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/ir"
	"transcheck/lang/c/internal/cpp"
	"transcheck/lang/c/internal/toolchain"
)

const maxExpression = 100_000

// A flatText is a preprocessed file as cc's parser gets it, with the way back from its offsets to the tokens.
type flatText struct {
	text    []byte
	tokens  []cpp.Token
	starts  []int32         // of each token in text
	dropped map[string]bool // the functions of system headers that were left out
}

func flatten(preprocessed *cpp.Result) (*flatText, error) {
	tokens := preprocessed.Tokens
	if slices.ContainsFunc(tokens, func(t cpp.Token) bool { return strings.HasPrefix(t.Text, "__builtin_") }) {
		builtins, err := toolchain.Declarations()
		if err != nil {
			return nil, err
		}
		tokens = slices.Concat(builtins, tokens)
	}
	flat := &flatText{}
	flat.tokens, flat.dropped = dropUnused(tokens)
	if err := cmp.Or(checkChains(flat.tokens), checkComplete(flat.tokens)); err != nil {
		return nil, err
	}
	respell(flat.tokens)
	flat.starts = make([]int32, len(flat.tokens))
	depth := 0
	unbroken := 0 // tokens since the last `;` or `,`, which bounds the parser's recursion on operators
	for i := range flat.tokens {
		t := &flat.tokens[i]
		text, err := parserSpelling(t)
		if err != nil {
			return nil, err
		}
		depth += nesting(text)
		if depth > ir.MaxNesting {
			return nil, t.At.Errorf("nested more than %d deep", ir.MaxNesting)
		}
		unbroken++
		if text == ";" || text == "," {
			unbroken = 0
		}
		if unbroken > maxExpression {
			return nil, t.At.Errorf("an expression may have at most %d tokens", maxExpression)
		}
		flat.starts[i] = int32(len(flat.text))
		flat.text = append(flat.text, text...)
		if text == ";" {
			flat.text = append(flat.text, '\n')
		} else {
			flat.text = append(flat.text, ' ')
		}
	}
	flat.text = bytes.TrimRight(flat.text, " ")
	return flat, nil
}

// nesting returns 1 for an opening bracket, -1 for a closing one, and else 0.
func nesting(text string) int {
	switch text {
	case "(", "[", "{", attributeStart:
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// tokenAt returns the token that holds an offset of the text.
func (flat *flatText) tokenAt(offset int) *cpp.Token { return &flat.tokens[flat.indexAt(offset)] }

func (flat *flatText) indexAt(offset int) int {
	after := sort.Search(len(flat.starts), func(i int) bool { return int(flat.starts[i]) > offset })
	return max(after-1, 0)
}

// A position is where a token is written, or the outermost macro call that made it.
type position struct {
	System   bool   // the file is a system header
	Filename string // empty for what the parser made up
	Offset   int
	Macro    string // the innermost macro without parameters that made it, if any
}

// position returns where a node starts.
func (f *File) position(node cc.Node) position {
	flat := node.Position()
	if flat.Filename != flatName {
		return position{}
	}
	t := f.flat.tokenAt(flat.Offset)
	at := position{Filename: t.At.File.Name, Offset: int(t.At.Start), System: t.At.File.System}
	if t.Macro != nil {
		at.Macro = t.Macro.Name
	}
	if t.At.File.Source != f.Source && at.Filename == f.Source.Name { // the file includes itself
		at.Filename += " (included)"
	}
	return at
}
