package cpp

import (
	"path/filepath"
	"slices"
	"strings"

	"transcheck/ir"
)

// What an input has for its directory if it was not found on the search path.
const (
	notOnPath      = -2
	besideIncluder = -1 // #include_next then searches the whole path
)

// CommandLine is the name of the source that holds the directives for -D, -U and -include.
const CommandLine = "<command line>"

func (p *preprocessor) include(at Place, operand []Token, next bool) {
	header := p.headerName(at, operand)
	if len(operand) > 0 {
		at = operand[0].At
	}
	file, directory := p.find(at, header, next)
	switch {
	case file == nil:
		fault := at.Errorf("cannot find the header %s", header)
		fault.Remedy.Option = ir.OptionInclude
		panic(fault)
	case len(p.once) > 0 && p.once[file.text]:
		return
	case len(p.inputs) == maxIncludeDepth:
		panic(p.tooDeep(at, file))
	}
	p.spend(20+len(file.text)/512, at) // its comments are read again, though they make no tokens
	p.inputs = append(p.inputs, &input{lexer: newLexer(file), name: file.Name, directory: directory})
}

// tooDeep names the cycle of headers that a file closes, if there is one.
func (p *preprocessor) tooDeep(at Place, file *File) *ir.Error {
	names := []string{filepath.Clean(file.Name)}
	for _, in := range slices.Backward(p.inputs) {
		names = append(names, filepath.Clean(in.file.Name))
		if in.file.text == file.text {
			slices.Reverse(names)
			return at.Errorf("headers include each other without end: %s", strings.Join(names, " includes "))
		}
	}
	return at.Errorf("#include is nested more than %d deep", maxIncludeDepth)
}

// headerName returns `"name"` or `<name>`.
func (p *preprocessor) headerName(at Place, operand []Token) string {
	if len(operand) > 0 && operand[0].Kind == Name {
		operand = p.expandAll(operand)
	}
	closing := slices.IndexFunc(operand, func(t Token) bool { return t.Text == ">" })
	switch {
	case len(operand) > 0 && operand[0].Kind == String && operand[0].Text[0] == '"':
		return operand[0].Text
	case closing > 0 && operand[0].Text == "<":
		return spell(operand[:closing+1])
	}
	panic(at.Errorf(`expected the name of a header, as "name" or <name>`))
}

func (p *preprocessor) hasInclude(operator Token) string {
	operand, at := p.operand(operator)
	if file, _ := p.find(at, p.headerName(at, operand), operator.Text == "__has_include_next"); file != nil {
		return "1"
	}
	return "0"
}

// find returns a header, or nil, and the place of its directory on the search path.
func (p *preprocessor) find(at Place, header string, next bool) (*File, int) {
	in := p.input()
	name, quoted := header[1:len(header)-1], header[0] == '"'
	if filepath.IsAbs(name) {
		return p.open(at, name, false), notOnPath
	}
	next = next && in.directory != notOnPath
	if quoted && !next {
		folder, _ := filepath.Split(in.file.Name)
		if file := p.open(at, folder+name, in.file.System); file != nil {
			return file, besideIncluder
		}
	}
	path, err := p.options.Host.SearchPath()
	must(err, at)
	for i, directory := range path {
		if next && i <= in.directory || !next && !quoted && directory.QuotedOnly {
			continue
		}
		// filepath.Join would drop `link/..`, which need not be the folder that holds the link.
		if file := p.open(at, strings.TrimSuffix(directory.Path, "/")+"/"+name, directory.System); file != nil {
			return file, i
		}
	}
	return nil, notOnPath
}

func (p *preprocessor) open(at Place, path string, system bool) *File {
	file, known := p.files[path]
	if !known {
		source, err := p.options.Host.Read(path)
		must(err, at)
		if source != nil {
			p.spend(len(source.Text)/bytesPerToken, at)
			file = newFile(source, p.options.Trigraphs)
			file.System = system
		}
		p.files[path] = file
	}
	return file
}
