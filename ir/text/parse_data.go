package text

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// This file reads the declarations of structures and globals. Each comes before the functions that use it:
//
//	struct node { value: int32, next: *node }
//	static global head: node = {7, &head}
//	extern global errors: int32
//	const squares: [8]u8 = {0, 1, 4, at 7: 49}
//	define N: int32 = 8

// data is what a file has declared so far.
type data struct {
	structs map[string]*ir.Type
	globals map[string]*ir.Global
	// undeclared holds the first mention of each structure or global that a declaration has named ahead of its own.
	undeclared map[string]Token
	inData     bool
}

func newData() data {
	return data{structs: map[string]*ir.Type{}, globals: map[string]*ir.Global{}, undeclared: map[string]Token{}}
}

var (
	dataWords = []string{"struct", "global", "const", "define", "static", "extern"}
	linkages  = map[string]ir.Linkage{"static": ir.Internal, "extern": ir.Imported}
)

// atData reports whether a declaration starts here. Its words can also name variables, but no statement starts
// with two words.
func (p *programParser) atData() bool {
	return slices.Contains(dataWords, p.Tok.Text) && p.Peek().IsWord()
}

// dataDeclaration reads one declaration. The layout keeps its text as it keeps a comment.
func (p *programParser) dataDeclaration() {
	above, start := len(p.notes), p.Tok.Pos
	p.inData = true
	if p.Take("struct") {
		p.structDeclaration()
	} else {
		p.globalDeclaration()
	}
	p.inData = false
	p.endStatement()
	text := strings.ReplaceAll(p.text[start-1:p.End-1], "\r", "")
	within := above
	for within < len(p.notes) && p.notes[within].line < p.Tok.Line {
		within++
	}
	p.notes = slices.Replace(p.notes, above, within, note{text: text})
	p.skipEnds()
}

// structure returns the structure with a name, which may yet have to be declared.
func (p *programParser) structure(name Token) *ir.Type {
	if p.structs[name.Text] == nil {
		p.structs[name.Text] = ir.NewStruct(name.Text)
		p.undeclared["structure "+name.Text] = name
	}
	return p.structs[name.Text]
}

// global returns the global with a name, which may yet have to be declared.
func (p *programParser) global(name Token) *ir.Global {
	if p.globals[name.Text] == nil {
		p.globals[name.Text] = ir.NewGlobal(name.Text, nil, ir.Exported)
		p.undeclared["global "+name.Text] = name
	}
	return p.globals[name.Text]
}

// declared notes the one declaration of a name.
func (p *programParser) declared(noun string, name Token) {
	key := noun + " " + name.Text
	if _, awaited := p.undeclared[key]; !awaited {
		p.Fail(name.Pos, "the %s %s is already declared", noun, name)
	}
	delete(p.undeclared, key)
}

func (p *programParser) checkData() {
	for _, key := range slices.Sorted(maps.Keys(p.undeclared)) {
		noun, _, _ := strings.Cut(key, " ")
		p.Fail(p.undeclared[key].Pos, "there is no %s %s", noun, p.undeclared[key])
	}
}

func (p *programParser) structDeclaration() {
	name := p.Name("the structure's name")
	if ir.BasicNamed(name.Text) != nil || name.Text == "void" {
		p.Fail(name.Pos, "%s is built in; give the structure another name", name)
	}
	t := p.structure(name)
	p.declared("structure", name)
	if p.Tok.Kind != tokLBrace {
		return
	}
	var fields []*ir.Field
	named := map[string]bool{}
	p.list(func() {
		member := p.Name("a member")
		if named[member.Text] {
			p.Fail(member.Pos, "there are two members named %s", member)
		}
		if len(fields) > 0 && isOpen(fields[len(fields)-1].Type) {
			p.Fail(member.Pos, "no member can follow an array without an extent")
		}
		named[member.Text] = true
		fields = append(fields, &ir.Field{Name: member.Text, Type: p.dataType()})
	})
	t.Complete(fields)
	if size, _ := t.Size(); size > ir.MaxSize {
		p.Fail(name.Pos, "%s is too large", name)
	}
}

func isOpen(t *ir.Type) bool { return t.Kind == ir.Array && t.Extent == nil }

// dataType reads `: T`, for a type whose extents are literals.
func (p *programParser) dataType() *ir.Type {
	p.Need(":")
	pos, t := p.Tok.Pos, p.openType()
	for part := t; part != nil; part = part.Elem {
		if _, known := part.Size(); part.Extent != nil && (!known || part.Extent.Type != ir.IntType) {
			p.Fail(pos, "the extents of a member or a global are literals, and its size is below 2^47 bytes")
		}
	}
	return t
}

// list reads items in braces, with commas or line ends between them.
func (p *programParser) list(item func()) {
	p.Need("{")
	for p.SkipLines(); !p.take(tokRBrace); p.SkipLines() {
		item()
		if !p.take(tokComma) && p.Tok.Kind != TokNewline && p.Tok.Kind != tokRBrace {
			p.Expected("`,` or `}`")
		}
	}
}

func (p *programParser) globalDeclaration() {
	linkage, written := linkages[p.Tok.Text]
	if written {
		p.Next()
	}
	named := p.Take("define")
	constant := named || p.Take("const")
	if !constant && !p.Take("global") {
		p.Expected("`global`, `const` or `define`")
	}
	name := p.Name("the global's name")
	g := p.global(name)
	p.declared("global", name)
	g.Linkage, g.Const, g.Named = linkage, constant, named
	g.Var.Pos = name.Pos
	if incomplete := p.structs[p.Peek().Text]; linkage == ir.Imported && incomplete != nil && p.take(tokColon) {
		p.Next()
		g.Var.SetType(incomplete)
	} else {
		g.Var.SetType(p.dataType())
	}
	switch t := g.Var.Type; {
	case named && (!t.IsScalar() || t.Kind == ir.Pointer || written):
		p.Fail(name.Pos, "`define` names a number, and is neither `static` nor `extern`")
	case named:
		g.Linkage = ir.Internal
	case isOpen(t) && linkage != ir.Imported:
		p.Fail(name.Pos, "only an `extern` array may lack its extent")
	}
	p.prog.Globals = append(p.prog.Globals, g)
	if linkage != ir.Imported && p.take(tokEquals) {
		p.initialValues(g)
	}
}

// initialValues reads a value for a scalar, or in braces one for each scalar within an array or a structure.
// `at k:` goes on to the scalar that starts at byte k.
func (p *programParser) initialValues(g *ir.Global) {
	t := g.Var.Type
	if t.IsScalar() {
		g.Init = []ir.Initial{{Value: p.initialValue()}}
		return
	}
	var next int64
	p.list(func() {
		pos, offset := p.Tok.Pos, nextScalar(t, next)
		if p.Is("at") && p.Peek().Kind == TokInt {
			p.Next()
			offset = p.number(p.Tok.Pos, "").Int()
			p.Need(":")
		}
		if offset < next || t.ScalarAt(offset) == nil {
			p.Fail(pos, "`%s` has no further scalar here", g.Var.Name)
		}
		g.Init = append(g.Init, ir.Initial{Offset: offset, Value: p.initialValue()})
		next = offset + 1
	})
}

// nextScalar returns the first offset from some on at which a scalar starts within t, or -1. Padding and a scalar
// are each shorter than 16 bytes.
func nextScalar(t *ir.Type, from int64) int64 {
	for offset := from; offset < from+32; offset++ {
		if t.ScalarAt(offset) != nil {
			return offset
		}
	}
	return -1
}

// initialValue reads an expression, and takes the text of an infinity or a NaN for that literal.
func (p *programParser) initialValue() *ir.Expr {
	e := p.Expr()
	if e.Op == ir.OpCall && ir.IsBuiltinName(e.Callee.Name) {
		makeBuiltin(e, e.Callee.Name)
		p.calls = p.calls[:len(p.calls)-1]
	}
	quotient, t := e, ir.FloatType
	if e.Op == ir.OpConvert && e.Type.IsFloat() {
		quotient, t = e.Args[0], e.Type
	}
	if quotient.Op != ir.OpDiv || quotient.Args[0].Type != ir.FloatType || !quotient.Args[1].Equal(ir.FloatConst(0)) {
		return e
	}
	value := ir.FloatConst(quotient.Args[0].Float() / quotient.Args[1].Float())
	value.Pos, value.Type = e.Pos, t
	return value
}

// stringLiteral passes a string, and returns the variable of its array.
func (p *programParser) stringLiteral() *ir.Var {
	text, err := strconv.Unquote(p.Tok.Text)
	if err != nil {
		p.Fail(p.Tok.Pos, "a backslash in this string starts no escape; a quote is written \\x22")
	}
	name := p.Tok
	name.Text = ir.Quote(text)
	if p.globals[name.Text] == nil {
		p.globals[name.Text] = ir.NewString(text)
		p.prog.Globals = append(p.prog.Globals, p.globals[name.Text])
	}
	p.Next()
	return p.variable(&name)
}
