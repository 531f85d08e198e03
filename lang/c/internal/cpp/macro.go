package cpp

import (
	"path/filepath"
	"slices"
	"strconv"
)

// A Macro is a definition.
type Macro struct {
	Name   string
	Params []string // the last is __VA_ARGS__ for `...`
	Body   []Token

	takesArgs, variadic bool
	pastes              bool // Body holds ##
	active              bool // its expansion is being read, so its name is not expanded
}

// lookUp returns the macro that a name stands for, or nil.
func (p *preprocessor) lookUp(name Token) *Macro {
	if !isReserved(name.Text) {
		return p.macros[name.Text]
	}
	if name.At.File.System && slices.Contains(p.options.Hidden, name.Text) {
		return nil
	}
	m, known := p.macros[name.Text]
	if known || p.options.Host == nil {
		return m
	}
	predefined, err := p.options.Host.Predefined()
	must(err, name.At)
	if shared := predefined[name.Text]; shared != nil {
		m = new(*shared)
		p.result.Macros[name.Text] = append(p.result.Macros[name.Text], m)
	}
	p.macros[name.Text] = m
	return m
}

func (p *preprocessor) isDefined(name Token) bool {
	return p.lookUp(name) != nil || p.isBuiltIn(name)
}

// isBuiltIn reports whether a name is a macro that has no definition, since its value depends on its use.
func (p *preprocessor) isBuiltIn(name Token) bool {
	switch name.Text {
	case "__LINE__", "__COUNTER__", "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__INCLUDE_LEVEL__",
		"__DATE__", "__TIME__", "__TIMESTAMP__", "_Pragma", "__has_include", "__has_include_next":
		return true
	}
	if !slices.Contains(Operators, name.Text) {
		return false
	}
	return p.lookUp(Token{Text: OperatorMark + name.Text, At: name.At}) != nil
}

// Operators are those that ask the compiler about a name. A compiler has one if it predefines its name after
// OperatorMark.
var Operators = []string{
	"__has_attribute", "__has_c_attribute", "__has_cpp_attribute", "__has_builtin", "__has_feature", "__has_extension",
	"__has_declspec_attribute", "__has_warning", "__is_identifier", "__building_module",
}

// OperatorMark starts the name of a macro that says that the compiler has one of the [Operators].
const OperatorMark = "__has_operator"

// define reads what follows #define.
func (p *preprocessor) define(at Place, line []Token) {
	name := macroName(at, line)
	m := &Macro{Name: name.Text, Body: line[1:]}
	if len(m.Body) > 0 && m.Body[0].Text == "(" && !m.Body[0].spaced {
		m.readParams(name)
	}
	for i, t := range m.Body {
		if t.Meaning() == "##" {
			m.pastes = true
			if i == 0 || i == len(m.Body)-1 {
				panic(t.At.Errorf("## cannot start or end a macro"))
			}
		}
	}
	p.macros[name.Text] = m
	p.result.Macros[name.Text] = append(p.result.Macros[name.Text], m)
}

func macroName(at Place, line []Token) Token {
	if len(line) == 0 || line[0].Kind != Name {
		panic(at.Errorf("this directive needs the name of a macro"))
	}
	return line[0]
}

// readParams moves the list of parameters out of the body.
func (m *Macro) readParams(name Token) {
	const maxParams = 1024
	m.takesArgs = true
	closing := slices.IndexFunc(m.Body, func(t Token) bool { return t.Text == ")" })
	if closing < 0 {
		panic(name.At.Errorf("the parameters of %s lack their `)`", name.Text))
	}
	list := m.Body[1:closing]
	m.Body = m.Body[closing+1:]
	for i, t := range list {
		last := i == len(list)-1
		switch {
		case len(m.Params) > maxParams:
			panic(name.At.Errorf("a macro may have at most %d parameters", maxParams))
		case t.Text == "..." && last:
			m.variadic = true
			if i%2 == 0 {
				m.Params = append(m.Params, "__VA_ARGS__")
			}
		case i%2 == 0 && t.Kind == Name && !slices.Contains(m.Params, t.Text):
			m.Params = append(m.Params, t.Text)
		case i%2 == 0 || t.Text != "," || last:
			panic(t.At.Errorf("unexpected `%s` among the parameters of %s", t.Text, name.Text))
		}
	}
}

// builtInValue returns the token that a built-in macro stands for.
func (p *preprocessor) builtInValue(name Token) Token {
	in := p.input()
	t := Token{At: name.At, Kind: Number, spaced: name.spaced}
	switch name.Text {
	case "__LINE__":
		t.Text = strconv.Itoa(name.At.File.line(name.At.Start) + in.lineShift)
		p.result.LineUses = append(p.result.LineUses, name.At)
	case "__COUNTER__":
		t.Text = strconv.Itoa(p.counter)
		p.counter++
		p.result.LineUses = append(p.result.LineUses, name.At)
	case "__INCLUDE_LEVEL__":
		t.Text = strconv.Itoa(len(p.inputs) - 1)
	case "__FILE__":
		t.Kind, t.Text = String, quote(in.name)
	case "__FILE_NAME__":
		t.Kind, t.Text = String, quote(filepath.Base(in.name))
	case "__BASE_FILE__":
		t.Kind, t.Text = String, quote(p.inputs[0].file.Name)
	case "__DATE__":
		t.Kind, t.Text = String, `"??? ?? ????"`
	case "__TIME__":
		t.Kind, t.Text = String, `"??:??:??"`
	case "__TIMESTAMP__":
		t.Kind, t.Text = String, `"??? ??? ?? ??:??:?? ????"`
	case "_Pragma":
		return name
	case "__has_include", "__has_include_next":
		t.Text = p.hasInclude(name)
	default:
		operand, at := p.operand(name)
		var err error
		t.At = at
		t.Text, err = p.options.Host.Has(name.Text, spell(p.expandAll(operand)))
		must(err, name.At)
	}
	return t
}

// operand reads the parenthesised tokens after an operator, and returns the place of the whole.
func (p *preprocessor) operand(operator Token) ([]Token, Place) {
	if !p.parenthesisIsNext() {
		panic(operator.At.Errorf("%s needs an operand in parentheses", operator.Text))
	}
	args, at := p.arguments(operator, &Macro{Params: []string{""}, variadic: true})
	return args[0].tokens, at
}
