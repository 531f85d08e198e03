package tree

import (
	"regexp"

	"modernc.org/cc/v4"
)

// This file finds the ways in which an object is used without being named: by an alias, by assembly language, and in
// the case of stdout by the library.

// An alias is an object that an attribute declares to be another.
type alias struct {
	object *Object
	target string
}

// defineAliases gives each alias a definition without a model, which names its target.
func (c *converter) defineAliases() {
	for _, a := range c.aliases {
		o, target := a.object, c.linked[a.target]
		if target == nil || o.Defined {
			continue
		}
		definition := &Expr{Kind: Unknown, Type: unknownType, Why: o.Name + " " + o.Why, HasEffects: true}
		definition.Kids = []*Expr{addressOf(o), addressOf(target)}
		o.Defined = true
		c.mention(o)
		if o.Storage != Function {
			o.Initializer = definition
			continue
		}
		definition.Type = o.Type.Elem
		o.Func = &Func{Object: o, Body: &Stmt{Kind: Block}, Whole: definition, Fixed: "it is an alias"}
		for _, t := range o.Type.Params {
			o.Func.Params = append(o.Func.Params, &Object{Name: "unused", Storage: Param, Type: t, Number: t.Number, Within: o.Func})
		}
		for _, param := range o.Func.Params {
			definition.Kids = append(definition.Kids, addressOf(param))
		}
		c.file.Funcs = append(c.file.Funcs, o.Func)
	}
}

// wordInString matches an escape, which is passed over, or a name.
var wordInString = regexp.MustCompile(`\\.|[A-Za-z_]\w*`)

// noteAssembly takes each word in the strings of some assembly language for the name of an object.
func (c *converter) noteAssembly(n *cc.Asm) {
	for _, token := range cc.NodeTokens(n) {
		if text := token.SrcStr(); len(text) > 0 && text[0] == '"' {
			c.inAssembly = append(c.inAssembly, wordInString.FindAllString(text, -1)...)
		}
	}
}

// settleAssembly lets assembly language reach the statics that it names.
func (c *converter) settleAssembly() {
	for _, name := range c.inAssembly {
		switch o := c.linked[name]; {
		case o == nil || o.External:
		case o.Storage == Function:
			o.External = true
			c.mention(o)
		case o.Why == "":
			o.Why = "is named in assembly language"
		}
	}
}

// noteRedirection notes whether e assigns to stdout or takes its address.
func (c *converter) noteRedirection(e *Expr) {
	if e.Changes() || e.Kind == Unary && e.Op == "&" {
		o := e.Kids[0].Bare().Object
		c.redirects = c.redirects || o != nil && o.External && o.Name == "stdout"
	}
}

// settleOutput leaves without a model the functions that read stdout, if the file may change it.
func (c *converter) settleOutput() {
	if !c.redirects {
		return
	}
	for _, o := range c.linked {
		if name, _ := o.Standard(); name == "printf" || name == "puts" || name == "putchar" {
			o.Why = "writes to stdout, which the file may change"
		}
	}
}

// Alignment returns the alignment that a variable's declaration or its type asks for, or 0 if that is the usual one.
func (o *Object) Alignment() int64 {
	const usual = 8
	t := o.Type.Element()
	align := max(o.aligned, o.Type.aligned, t.aligned)
	if t.Kind == RecordType && t.Record.Align > usual {
		align = max(align, t.Record.Align)
	}
	return align
}

// noteAlignment takes the operand of `_Alignas` or of `aligned`, which may be nil.
func (c *converter) noteAlignment(a *attributes, operand cc.ExpressionNode) {
	const largest = 16
	align := int64(largest)
	if operand != nil {
		align, _ = constantOf(c.unevaluated(operand), operand)
	}
	a.aligned = max(a.aligned, align)
}
