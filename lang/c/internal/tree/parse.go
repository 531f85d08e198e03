package tree

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c/internal/cpp"
	"transcheck/lang/c/internal/toolchain"
)

// Parse reads a file, with the headers and macros that the options give.
func Parse(source *ir.Source, options lang.Options) (file *File, err error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	tools, err := toolchain.New(source.Name, options)
	if err != nil {
		return nil, err
	}
	preprocessed, err := tools.Preprocess(source)
	if err != nil {
		return nil, err
	}
	file = &File{Source: source, Dialect: tools.Dialect(), Tokens: csyntax.Scan(source.Text)}
	if err := file.notePragmas(preprocessed); err != nil {
		return nil, err
	}
	if file.flat, err = flatten(preprocessed); err != nil {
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
	ast, err := translate(file.flat.text)
	for retries := 0; err != nil && retries < maxRetries && file.flat.dropExcess(err); retries++ {
		ast, err = translate(file.flat.text)
	}
	if err != nil {
		return nil, file.placed(err)
	}
	file.noteNames(preprocessed, ast)
	newConverter(file).unit(ast.TranslationUnit)
	file.flat = nil
	return file, nil
}

// checkText refuses a file that is too large, or whose lines the writer and our messages would count otherwise than
// a compiler does.
func checkText(source *ir.Source) error {
	if len(source.Text) > toolchain.MaxFileSize {
		return source.Errorf(1, "a C file may have at most %d MiB", toolchain.MaxFileSize>>20)
	}
	start := 0
	for line := range bytes.Lines(source.Text) {
		if at := bytes.IndexByte(bytes.TrimRight(line, "\r\n"), '\r'); at >= 0 {
			fault := source.Errorf(ir.Pos(start+at+1), "a carriage return alone ends this line; save the file with LF or CRLF line ends")
			fault.Text = string(line[:at])
			return fault
		}
		start += len(line)
	}
	return nil
}

func (f *File) tooDeep(offset int) *ir.Error {
	return f.Source.Errorf(ir.Pos(offset+1), "nested more than %d deep", ir.MaxNesting)
}

// Directive returns the first two words after the # of a directive.
func (f *File) Directive(token csyntax.Token) (word, next string) {
	words := append(csyntax.ScanDirective(f.Source.Text, token), csyntax.Token{}, csyntax.Token{})
	return f.Text(words[0].Start, words[0].End), f.Text(words[1].Start, words[1].End)
}

// The names of the texts that cc reads. The trailer is a declaration that follows the file: without a name to stop
// at, cc's parser runs for ever on a file that is cut short after the * of a pointer.
const (
	flatName    = "<flat>"
	trailerName = "<end>"
)

// parserTypes are the declarations that cc needs.
const parserTypes = `int __predefined_declarator; typedef unsigned long __predefined_size_t;
typedef long __predefined_ptrdiff_t; typedef int __predefined_wchar_t;
`

func translate(flat []byte) (*cc.AST, error) {
	abi, err := cc.NewABI("linux", "amd64")
	if err != nil {
		return nil, err
	}
	for kind, size := range map[cc.Kind]int64{cc.Float16: 2, cc.BFloat16: 2, cc.ComplexFloat16: 4} { // the headers of intrinsics name these
		abi.Types[kind] = cc.AbiType{Size: size, Align: 2, FieldAlign: 2}
	}
	config := &cc.Config{ABI: abi, UnsignedEnums: true, ABILayout: true, IgnoreNegativeShiftAmounts: true}
	return cc.Translate(config, []cc.Source{
		{Name: "<predefined>", Value: parserTypes}, {Name: flatName, Value: flat},
		{Name: trailerName, Value: "typedef int __end_of_file;\n"},
	})
}

// placed turns cc's errors into the first that has a place. Later ones mostly follow from it.
func (f *File) placed(err error) *ir.Error {
	place := regexp.MustCompile(`(?m)^(` + flatName + `|` + trailerName + `):(\d+):(\d+): (.*)`)
	parts := place.FindStringSubmatch(err.Error())
	switch {
	case parts == nil:
		return f.Source.Errorf(1, "%s", tidy(err.Error()))
	case parts[1] == trailerName:
		return f.Source.Errorf(ir.Pos(len(bytes.TrimSpace(f.Source.Text))+1), "the file ends in the middle of a declaration")
	}
	line, _ := strconv.Atoi(parts[2]) // the pattern has matched digits
	column, _ := strconv.Atoi(parts[3])
	cause, _, _ := strings.Cut(parts[4], " at "+flatName)
	return f.flat.tokenAt(lineStart(f.flat.text, line)+column-1).At.Errorf("%s", tidy(cause))
}

func lineStart(text []byte, line int) int {
	at := 0
	for ; line > 1; line-- {
		at += bytes.IndexByte(text[at:], '\n') + 1
	}
	return at
}

// tidy words cc's causes for users.
func tidy(cause string) string {
	cause, _, _ = strings.Cut(cause, "\n")
	if at := strings.LastIndex(cause, " ("); at >= 0 && strings.Contains(cause[at:], ".go:") {
		cause = cause[:at]
	}
	if name, ok := strings.CutPrefix(cause, "undefined: "); ok {
		return name + " is not declared"
	}
	if strings.Contains(cause, "TODO") || strings.Contains(cause, "internal error") ||
		strings.Contains(cause, "runtime") {
		return "this is not valid C, or its types do not fit"
	}
	return cause
}

// noteNames records the names that are taken, and those that each macro may mention.
func (f *File) noteNames(preprocessed *cpp.Result, ast *cc.AST) {
	f.macros = make(map[string][]string, len(preprocessed.Macros))
	f.names = f.flat.dropped
	for name, definitions := range preprocessed.Macros {
		var inside []string
		for _, macro := range definitions {
			for _, token := range macro.Body {
				switch word := token.Meaning(); {
				case word == "#" || word == "##":
					inside = append(inside, anyName)
				case token.Kind == cpp.Name && !slices.Contains(macro.Params, word):
					inside = append(inside, word)
				}
			}
		}
		f.macros[name] = inside
		f.names[name] = true
	}
	for name := range ast.Scope.Nodes {
		f.names[name] = true
	}
}
