package cpp

import (
	"strconv"
	"strings"
)

// An input is a file that is being read.
type input struct {
	lexer
	name       string // for __FILE__
	lineShift  int    // what #line has added to __LINE__
	directory  int    // its place on the search path, or notOnPath
	conditions []condition
}

// A condition is an #if whose #endif has not been read.
type condition struct {
	at      Place
	taken   bool // one of its groups has been chosen
	hasElse bool
}

func (p *preprocessor) input() *input { return p.inputs[len(p.inputs)-1] }

// fromFile returns the next token of the open files, and carries out the directives before it.
func (p *preprocessor) fromFile() Token {
	for {
		switch in := p.input(); {
		case in.atDirective():
			if pragma, ok := p.directive(in); ok {
				return pragma
			}
		case in.ahead.Kind != end:
			p.spend(1, in.ahead.At)
			return in.take()
		case len(in.conditions) > 0:
			panic(in.conditions[len(in.conditions)-1].at.Errorf("this #if has no #endif"))
		case len(p.inputs) == 1:
			return in.ahead
		default:
			p.inputs = p.inputs[:len(p.inputs)-1]
		}
	}
}

// directive carries out a directive. A pragma is also passed on, as a token.
func (p *preprocessor) directive(in *input) (pragma Token, ok bool) {
	at := in.take().At
	line := in.restOfLine()
	p.spend(1+len(line), at)
	if len(line) == 0 {
		return Token{}, false
	}
	at = at.through(line[len(line)-1].At)
	switch word, rest := line[0].Text, line[1:]; word {
	case "define":
		p.define(at, rest)
	case "undef":
		p.macros[macroName(at, rest).Text] = nil
	case "include", "include_next":
		p.include(at, rest, word == "include_next")
	case "if", "ifdef", "ifndef":
		in.conditions = append(in.conditions, condition{at: at})
		p.chooseGroup(in, at, word, rest)
	case "elif", "elifdef", "elifndef", "else", "endif":
		p.continueCondition(in, at, word, rest)
	case "line":
		in.renumber(at, p.expandAll(rest))
	case "error":
		panic(at.Errorf("#%s", spell(line)))
	case "pragma":
		return p.pragma(at, rest), true
	case "warning", "ident", "sccs":
	default:
		if line[0].Kind != Number {
			panic(at.Errorf("the directive #%s is not known", word))
		}
		in.renumber(at, line)
	}
	return Token{}, false
}

func (p *preprocessor) continueCondition(in *input, at Place, word string, rest []Token) {
	last := len(in.conditions) - 1
	switch {
	case last < 0:
		panic(at.Errorf("#%s without #if", word))
	case word == "endif":
		in.conditions = in.conditions[:last]
	case in.conditions[last].hasElse:
		panic(at.Errorf("#%s after #else", word))
	default:
		in.conditions[last].hasElse = word == "else"
		p.chooseGroup(in, at, word, rest)
	}
}

// chooseGroup skips the group after a conditional directive, unless it is the first whose test holds.
func (p *preprocessor) chooseGroup(in *input, at Place, word string, rest []Token) {
	c := &in.conditions[len(in.conditions)-1]
	if !c.taken && p.holds(at, word, rest) {
		c.taken = true
	} else {
		in.skipGroup()
	}
}

func (p *preprocessor) holds(at Place, word string, rest []Token) bool {
	switch word {
	case "ifdef", "elifdef":
		return p.isDefined(macroName(at, rest))
	case "ifndef", "elifndef":
		return !p.isDefined(macroName(at, rest))
	case "else":
		return true
	}
	return p.evaluate(at, rest)
}

// skipGroup goes to the directive that ends the present group. It remembers the way, so that a header with an
// include guard costs little however often it is included.
func (in *input) skipGroup() {
	from := in.start
	to, known := in.file.skipped[from]
	if !known {
		to = in.endOfGroup()
		if in.file.skipped == nil {
			in.file.skipped = map[int]int{}
		}
		in.file.skipped[from] = to
	}
	in.restart(to)
}

func (in *input) endOfGroup() int {
	for depth := 0; in.ahead.Kind != end; {
		start, isDirective := in.start, in.atDirective()
		in.take()
		if !isDirective || in.ahead.first {
			continue
		}
		switch in.ahead.Text {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "elifdef", "elifndef", "else", "endif":
			if depth == 0 {
				return start
			}
			if in.ahead.Text == "endif" {
				depth--
			}
		}
	}
	return in.start
}

// renumber carries out a #line.
func (in *input) renumber(at Place, operands []Token) {
	if len(operands) == 0 {
		panic(at.Errorf("#line needs a number"))
	}
	number, err := strconv.ParseUint(operands[0].Text, 10, 31)
	if err != nil {
		panic(at.Errorf("#line needs a number, not `%s`", operands[0].Text))
	}
	in.lineShift = int(number) - in.file.line(at.End-1) - 1
	if len(operands) > 1 && operands[1].Kind == String {
		in.name = unquote(operands[1].Text)
	}
}

// pragma carries out the pragmas that are meant for the preprocessor, and returns any pragma as a token.
func (p *preprocessor) pragma(at Place, line []Token) Token {
	text := spell(line)
	switch {
	case text == "once":
		p.once[p.input().file.text] = true
	case strings.HasPrefix(text, "GCC error"):
		panic(at.Errorf("#pragma %s", text))
	case len(line) != 4 || line[2].Kind != String:
	case line[0].Text == "push_macro":
		name := unquote(line[2].Text)
		p.pushed[name] = append(p.pushed[name], p.lookUp(Token{Text: name, At: at}))
	case line[0].Text == "pop_macro":
		name := unquote(line[2].Text)
		if last := len(p.pushed[name]) - 1; last >= 0 {
			p.macros[name] = p.pushed[name][last]
			p.pushed[name] = p.pushed[name][:last]
		}
	}
	return Token{Text: text, At: at, Kind: Pragma}
}

// pragmaOperator reads the rest of `_Pragma("…")`.
func (p *preprocessor) pragmaOperator(operator Token) Token {
	operand, at := p.operand(operator)
	operand = p.expandAll(operand)
	if len(operand) != 1 || operand[0].Kind != String {
		panic(at.Errorf("_Pragma needs one string"))
	}
	return p.pragma(at, lexString(unquote(operand[0].Text), at))
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// unquote undoes quote, and drops a prefix such as L.
func unquote(literal string) string {
	_, inside, _ := strings.Cut(literal[:len(literal)-1], `"`)
	return unescaper.Replace(inside)
}
