package csyntax

import (
	"strings"

	"transcheck/ir"
)

// Types spells the types of a graph in C.
type Types struct {
	Struct func(*ir.Type) string // a structure's specifier, such as `struct point`
	Extent func(*ir.Expr) Expr
}

// Declaration returns a name declared with a type: `double (*a)[m]`. With an empty name it is the name of the type.
// A nil type is void.
func (ts Types) Declaration(t *ir.Type, name string) string {
	for ; t != nil && (t.Kind == ir.Pointer || t.Kind == ir.Array); t = t.Elem {
		if t.Kind == ir.Pointer {
			name = "*" + name
			continue
		}
		if strings.HasPrefix(name, "*") {
			name = "(" + name + ")"
		}
		extent := ""
		if t.Extent != nil {
			extent = ts.Extent(t.Extent).Text
		}
		name += "[" + extent + "]"
	}
	return strings.TrimSuffix(ts.specifier(t)+" "+name, " ")
}

func (ts Types) specifier(t *ir.Type) string {
	switch {
	case t == nil || t.Kind == ir.Void:
		return "void"
	case t.Kind == ir.Struct:
		return ts.Struct(t)
	}
	return NumberOf(t).String()
}

// Cast returns e cast to the type that has a name, and is not an arithmetic one.
func (e Expr) Cast(typeName string) Expr {
	return Expr{Text: "(" + typeName + ")" + e.Within(PrecUnary), Precedence: PrecUnary}
}
