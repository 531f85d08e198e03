package bril

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"transcheck/ir"
)

// parseJSON reads Bril's canonical format. Fields that it does not know are passed over, as Bril's tools do.
// The error is an *ir.Error.
func parseJSON(source *ir.Source) (prog *program, err error) {
	defer recoverError(&err)
	p := &jsonParser{prog: &program{source: source}, in: json.NewDecoder(bytes.NewReader(source.Text)), line: 1}
	p.in.UseNumber()
	p.validate()
	p.program()
	p.prog.check()
	return p.prog, nil
}

// A jsonParser takes the file token by token, since decoding it whole would lose the positions.
type jsonParser struct {
	prog *program
	in   *json.Decoder
	at   int // the offset that line belongs to
	line int32
}

func (p *jsonParser) validate() {
	err := json.Unmarshal(p.prog.source.Text, new(struct{}))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		p.prog.fail(ir.Pos(syntax.Offset), "not JSON: %v", err)
	}
}

// here returns the position of the next token, and brings line up to it.
func (p *jsonParser) here() ir.Pos {
	text := p.prog.source.Text
	at := len(text) - len(bytes.TrimLeft(text[p.in.InputOffset():], " \t\r\n,:"))
	p.line += int32(bytes.Count(text[p.at:at], []byte{'\n'}))
	p.at = at
	return ir.Pos(at + 1)
}

func (p *jsonParser) token() json.Token {
	pos := p.here()
	tok, err := p.in.Token()
	p.prog.must(pos, err)
	return tok
}

// each reads an object or a list. Null stands for an empty list.
func (p *jsonParser) each(open json.Delim, what string, item func()) {
	switch pos, tok := p.here(), p.token(); {
	case tok == open:
		for p.in.More() {
			item()
		}
		p.token()
	case tok != nil || open != '[':
		p.prog.fail(pos, "expected %s", what)
	}
}

// object calls field with each key. If field reads nothing, the value is skipped.
func (p *jsonParser) object(what string, field func(key string)) {
	p.each('{', what+", which is an object", func() {
		key, _ := p.token().(string)
		before := p.in.InputOffset()
		field(key)
		if p.in.InputOffset() == before {
			p.prog.must(p.here(), p.in.Decode(new(json.RawMessage)))
		}
	})
}

func (p *jsonParser) name() string {
	pos := p.here()
	name, _ := p.token().(string)
	if name == "" {
		p.prog.fail(pos, "expected a name, which is a string that is not empty")
	}
	return name
}

func (p *jsonParser) names() (names []string) {
	p.each('[', "a list of names", func() { names = append(names, p.name()) })
	return names
}

func (p *jsonParser) program() {
	pos, found := p.here(), false
	p.object("a program", func(key string) {
		switch key {
		case "functions":
			found = true
			p.each('[', "a list of functions", func() { p.prog.funcs = append(p.prog.funcs, p.function()) })
		case "imports", "structs":
			p.each('[', "a list", func() { p.prog.must(p.here(), unsupported("`"+key+"`", strings.TrimSuffix(key, "s"))) })
		}
	})
	if !found {
		p.prog.fail(pos, `a Bril program needs the field "functions"`)
	}
}

func (p *jsonParser) function() *function {
	f := &function{pos: p.here()}
	f.line = p.line
	p.object("a function", func(key string) {
		switch key {
		case "name":
			f.name = p.name()
		case "type":
			f.result = p.typ(0)
		case "args":
			p.each('[', "a list of parameters", func() { f.params = append(f.params, p.param()) })
		case "instrs":
			p.each('[', "a list of instructions", func() { f.instrs = append(f.instrs, p.instr()) })
		}
	})
	f.end, f.endLine = ir.Pos(p.at+1), p.line
	if f.name == "" {
		p.prog.fail(f.pos, `a function needs the field "name"`)
	}
	return f
}

func (p *jsonParser) param() variable {
	param := variable{pos: p.here()}
	p.object("a parameter", func(key string) {
		switch key {
		case "name":
			param.name = p.name()
		case "type":
			param.typ = p.typ(0)
		}
	})
	if param.name == "" || param.typ == nil {
		p.prog.fail(param.pos, `a parameter needs the fields "name" and "type"`)
	}
	return param
}

// typ reads a type within that many others. The outermost may be null.
func (p *jsonParser) typ(depth int) *ir.Type {
	pos, tok := p.here(), p.token()
	p.prog.limitNesting(pos, depth-1)
	if name, ok := tok.(string); ok {
		t, err := typeNamed(name)
		p.prog.must(pos, err)
		return t
	}
	if tok == nil && depth == 0 {
		return nil
	}
	if tok == json.Delim('{') && p.token() == "ptr" {
		if elem := p.typ(depth + 1); p.token() == json.Delim('}') {
			return ir.PointerTo(elem)
		}
	}
	p.prog.fail(pos, `expected a type, such as "int" or {"ptr": "int"}`)
	return nil
}

func (p *jsonParser) instr() instr {
	in := instr{pos: p.here()}
	in.line = p.line
	var label string
	var value json.Token
	p.object("an instruction", func(key string) {
		switch key {
		case "label":
			label = p.name()
		case "value":
			pos := p.here()
			value = p.token()
			if value == json.Delim('{') || value == json.Delim('[') {
				p.prog.fail(pos, "a value is a number, true, false or a character")
			}
		case "op":
			pos := p.here()
			op, err := opcodeNamed(p.name())
			p.prog.must(pos, err)
			in.op = op
		case "dest":
			in.dest = p.name()
		case "type":
			in.typ = p.typ(0)
		case "args":
			in.args = p.names()
		case "funcs":
			in.funcs = p.names()
		case "labels":
			in.labels = p.names()
		}
	})
	switch {
	case (label == "") == (in.op == opLabel):
		p.prog.fail(in.pos, `an instruction needs either the field "op" or the field "label"`)
	case label != "":
		return instr{labels: []string{label}, pos: in.pos, line: in.line}
	case in.op == opConst:
		p.prog.must(in.pos, in.setToken(value))
	}
	return in
}

func (in *instr) setToken(value json.Token) error {
	switch v := value.(type) {
	case json.Number:
		return in.setNumber(v.String())
	case bool:
		return in.setValue(boolType, fromBool(v))
	case string:
		return in.setChar(v)
	}
	return errors.New(`a constant needs the field "value"`)
}
