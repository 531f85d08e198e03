package bril

import (
	"encoding/json"

	"transcheck/ir"
)

type jsonProgram struct {
	Functions []jsonFunction `json:"functions"`
}

type jsonFunction struct {
	Name   string      `json:"name"`
	Args   []jsonParam `json:"args,omitempty"`
	Type   any         `json:"type,omitempty"`
	Instrs []jsonInstr `json:"instrs"`
}

type jsonParam struct {
	Name string `json:"name"`
	Type any    `json:"type"`
}

type jsonInstr struct {
	Label  string   `json:"label,omitempty"`
	Op     string   `json:"op,omitempty"`
	Dest   string   `json:"dest,omitempty"`
	Type   any      `json:"type,omitempty"`
	Funcs  []string `json:"funcs,omitempty"`
	Args   []string `json:"args,omitempty"`
	Labels []string `json:"labels,omitempty"`
	Value  any      `json:"value,omitempty"`
}

// json returns p in Bril's canonical format.
func (p *program) json() ([]byte, error) {
	out := jsonProgram{Functions: make([]jsonFunction, len(p.funcs))}
	for i, f := range p.funcs {
		made := jsonFunction{Name: f.name, Type: jsonType(f.result), Instrs: make([]jsonInstr, len(f.instrs))}
		for _, param := range f.params {
			made.Args = append(made.Args, jsonParam{param.name, jsonType(param.typ)})
		}
		for j := range f.instrs {
			made.Instrs[j] = f.instrs[j].json()
		}
		out.Functions[i] = made
	}
	text, err := json.MarshalIndent(out, "", "  ")
	return append(text, '\n'), err
}

func (in *instr) json() jsonInstr {
	if in.op == opLabel {
		return jsonInstr{Label: in.labels[0]}
	}
	made := jsonInstr{
		Op: in.op.String(), Dest: in.dest, Type: jsonType(in.typ), Funcs: in.funcs, Args: in.args, Labels: in.labels,
	}
	if in.op == opConst && in.typ == charType {
		made.Value = string(rune(in.bits))
	} else if in.op == opConst {
		made.Value = json.RawMessage(in.numeral())
	}
	return made
}

func jsonType(t *ir.Type) any {
	switch {
	case t == nil:
		return nil
	case t.Kind == ir.Pointer:
		return map[string]any{"ptr": jsonType(t.Elem)}
	}
	return typeName(t)
}
