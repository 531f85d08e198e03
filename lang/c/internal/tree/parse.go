package tree

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// Limits on a C file, and on the tokens that its macros may make and rescan.
const (
	MaxFileSize  = 16 << 20
	maxExpansion = 20_000_000
)

//go:embed include
var stubs embed.FS

// stubDir is where the built-in headers seem to lie.
const stubDir = "<built-in>"

// headers serves the built-in headers under stubDir, and ordinary files elsewhere.
type headers struct{}

func (headers) Open(name string) (fs.File, error) {
	if stub, ok := strings.CutPrefix(name, stubDir); ok {
		return stubs.Open("include" + stub)
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	mark := make([]byte, len(ir.ByteOrderMark))
	if _, err := file.Read(mark); err != nil || string(mark) != ir.ByteOrderMark {
		_, _ = file.Seek(0, 0) // a regular file can always be rewound
	}
	return file, nil
}

// Parse reads a file. Headers are sought in the directories of include and then among the built-in ones.
// Each of define is NAME or NAME=TEXT.
func Parse(source *ir.Source, include, define []string) (file *File, err error) {
	if len(source.Text) > MaxFileSize {
		return nil, source.Errorf(1, "a C file may have at most %d MiB", MaxFileSize>>20)
	}
	file = &File{Source: source, Tokens: csyntax.Scan(source.Text)}
	text, err := file.prepare()
	if err != nil {
		return nil, err
	}
	defer func() { // cc panics on some malformed programs
		switch cause := recover().(type) {
		case nil:
		case *ir.Error:
			file, err = nil, cause
		default:
			file, err = nil, source.Errorf(1, "cannot read this C: %s", tidy(fmt.Sprint(cause)))
		}
	}()
	ast, err := translate(source.Name, text, include, define)
	if err != nil {
		fault := placed(source, err)
		if strings.HasPrefix(fault.Cause, missingHeader) {
			fault.Remedy.Option = ir.OptionInclude
		}
		return nil, fault
	}
	file.noteNames(ast)
	newConverter(file).unit(ast.TranslationUnit)
	return file, nil
}

// prepare checks the nesting, and returns the text with its #line directives blanked, since positions are to be
// the file's own.
func (f *File) prepare() ([]byte, error) {
	text := slices.Clone(f.Source.Text)
	depth := 0
	inPointer := false
	for _, token := range f.Tokens {
		if word := string(text[token.Start:token.End]); token.Kind != csyntax.Directive && token.Kind != csyntax.Comment {
			inPointer = word == "*" || inPointer && (word == "const" || word == "volatile" || word == "restrict")
		}
		switch c := text[token.Start]; {
		case token.Kind == csyntax.Directive:
			word, _ := f.Directive(token)
			if inPointer && strings.HasPrefix(word, "include") { // a missing header would cut the file short: see trailer
				return nil, f.Source.Errorf(ir.Pos(token.Start+1), "an #include cannot follow a `*`")
			}
			if word == "line" || word != "" && '0' <= word[0] && word[0] <= '9' {
				copy(text[token.Start:], bytes.Repeat([]byte{' '}, token.End-token.Start))
			}
		case c == '(' || c == '[' || c == '{':
			depth++
			if depth > ir.MaxNesting {
				return nil, f.tooDeep(token.Start)
			}
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return text, nil
}

func (f *File) tooDeep(offset int) *ir.Error {
	return f.Source.Errorf(ir.Pos(offset+1), "nested more than %d deep", ir.MaxNesting)
}

// Directive returns the first two words after the # of a directive.
func (f *File) Directive(token csyntax.Token) (word, next string) {
	words := append(csyntax.ScanDirective(f.Source.Text, token), csyntax.Token{}, csyntax.Token{})
	return f.Text(words[0].Start, words[0].End), f.Text(words[1].Start, words[1].End)
}

// trailer names a declaration that follows the file. Without a name to stop at, cc's parser runs for ever on a
// file that is cut short after the * of a pointer.
const trailer = "<end>"

func translate(name string, text []byte, include, define []string) (*cc.AST, error) {
	abi, err := cc.NewABI("linux", "amd64")
	if err != nil {
		return nil, err
	}
	predefined, err := stubs.ReadFile("include/predefined.h")
	if err != nil {
		return nil, err
	}
	var defined strings.Builder
	for _, d := range define {
		macro, value, hasValue := strings.Cut(d, "=")
		if !hasValue {
			value = "1"
		}
		value, _, _ = strings.Cut(value, "\n")
		fmt.Fprintf(&defined, "#define %s %s\n", macro, value)
	}
	paths := append(slices.Clone(include), stubDir)
	config := &cc.Config{
		ABI: abi, FS: headers{}, FSOnly: true, IncludePaths: append([]string{"@"}, paths...), SysIncludePaths: paths,
		UnsignedEnums: true, ABILayout: true, IgnoreNegativeShiftAmounts: true, ExpansionLimit: maxExpansion,
	}
	return cc.Translate(config, []cc.Source{
		{Name: "<predefined>", Value: predefined}, {Name: "-D", Value: defined.String()}, {Name: name, Value: text},
		{Name: trailer, Value: "typedef int __end_of_file;\n"},
	})
}

// placed turns cc's errors into the first that has a place. Later ones mostly follow from it.
func placed(source *ir.Source, err error) *ir.Error {
	for message := range strings.SplitSeq(err.Error(), "\n") {
		place, cause, _ := strings.Cut(message, ": ")
		parts := strings.Split(place, ":")
		if len(parts) < 3 {
			continue
		}
		name := strings.Join(parts[:len(parts)-2], ":")
		line, errLine := strconv.Atoi(parts[len(parts)-2])
		column, errColumn := strconv.Atoi(parts[len(parts)-1])
		switch {
		case errors.Join(errLine, errColumn) != nil:
		case name == trailer:
			return source.Errorf(ir.Pos(len(bytes.TrimSpace(source.Text))+1), "the file ends in the middle of a declaration")
		case name == source.Name:
			return source.Errorf(ir.Pos(lineStart(source.Text, line)+column), "%s", tidy(cause))
		default:
			return &ir.Error{File: name, Line: line, Column: column, Cause: tidy(cause)}
		}
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return source.Errorf(1, "%s", tidy(first))
}

func lineStart(text []byte, line int) int {
	at := 0
	for ; line > 1; line-- {
		at += bytes.IndexByte(text[at:], '\n') + 1
	}
	return at
}

const missingHeader = "cannot find the header "

// tidy words cc's causes for users.
func tidy(cause string) string {
	cause, _, _ = strings.Cut(cause, "\n")
	if at := strings.LastIndex(cause, " ("); at >= 0 && strings.Contains(cause[at:], ".go:") {
		cause = cause[:at]
	}
	if header, ok := strings.CutPrefix(cause, "include file not found: "); ok {
		return missingHeader + header
	}
	if name, ok := strings.CutPrefix(cause, "undefined: "); ok {
		return name + " is not declared"
	}
	if strings.Contains(cause, "TODO") || strings.Contains(cause, "internal error") ||
		strings.Contains(cause, "runtime") {
		return "this is not valid C99, or its types do not fit"
	}
	return cause
}

func (f *File) noteNames(ast *cc.AST) {
	f.macros, f.names = make(map[string][]string, len(ast.Macros)), map[string]bool{}
	for name, macro := range ast.Macros {
		var inside []string
		for _, token := range macro.ReplacementList() {
			word := token.SrcStr()
			isParam := slices.ContainsFunc(macro.Params, func(p cc.Token) bool { return p.SrcStr() == word })
			if word == "#" { // it shows how an argument is spelled
				word = anyName
			}
			if word == anyName || word != "" && csyntax.TokenAt([]byte(word), 0).Kind == csyntax.Word && !isParam {
				inside = append(inside, word)
			}
		}
		f.macros[name], f.names[name] = inside, true
	}
	for name := range ast.Scope.Nodes {
		f.names[name] = true
	}
	for _, token := range f.Tokens {
		if token.Kind == csyntax.Directive {
			if word, name := f.Directive(token); word == "undef" {
				f.macros[name], f.names[name] = []string{anyName}, true
			}
		}
	}
}
