package text

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/internal/fault"
	"transcheck/ir/internal/slab"
	"transcheck/ir/libc"
)

// Parse reads a program and types it. Its error is an *ir.Error.
func Parse(src *ir.Source) (*ir.Program, error) {
	p := &programParser{Parser: NewParser(src), prog: &ir.Program{Source: src, DeclaresItself: true}, callees: map[string]*ir.Signature{}}
	p.program = p
	p.data = newData()
	p.names.nameOf = func(v *ir.Var) string { return v.Name }
	p.labels.nameOf = p.b.LabelName
	// Most lines hold one node; the bound keeps a file of blank lines cheap.
	p.b.Reserve(min(bytes.Count(src.Text, []byte{'\n'})*5/4, len(src.Text)/8) + 4)
	err := p.Try(func() {
		p.file()
		p.checkCallees()
		p.checkData()
	})
	if err == nil {
		err = p.prog.InferTypes()
	}
	if err != nil {
		return nil, err
	}
	if len(p.prog.Globals) > 0 {
		effects.Summarize(p.prog)
	}
	return p.prog, nil
}

// A programParser adds to a Parser what only programs have: functions, blocks and jumps.
type programParser struct {
	*Parser
	prog    *ir.Program
	b       ir.Builder
	callees map[string]*ir.Signature // Index is -1 until the function is defined
	calls   []*ir.Expr
	vars    slab.Slab[varAndRef]
	data
	inHeader bool // a name is a parameter's, and never a global's

	// Of the current function.
	names    nameTable[*ir.Var]
	labels   nameTable[ir.Label]
	mentions []mention // in the order of Layout.Labels
}

// A mention is where a label first occurs.
type mention struct {
	label ir.Label
	pos   ir.Pos
}

type varAndRef struct {
	ir.Var
	ref ir.Expr
}

func (p *programParser) variable(name *Token) *ir.Var {
	if p.inData {
		return p.global(*name).Var
	}
	slot := p.names.slot(name.Text)
	if *slot == nil {
		both, f := p.vars.One(), p.b.Func()
		both.Var = ir.Var{Name: name.Text, ID: int32(len(f.Vars)), Pos: name.Pos, Ref: &both.ref}
		both.ref.Op, both.ref.Var = ir.OpVar, &both.Var
		if g := p.globals[name.Text]; g != nil && !p.inHeader {
			both.Global = g
			both.SetType(g.Var.Type)
		}
		*slot, f.Vars = &both.Var, slab.Push(f.Vars, &both.Var)
	}
	return *slot
}

func (p *programParser) signature(name string) *ir.Signature {
	sig := p.callees[name]
	if sig == nil {
		sig = &ir.Signature{Name: name, Index: -1}
		p.callees[name] = sig
	}
	return sig
}

func (p *programParser) link(call *ir.Expr, name string) {
	call.Callee, p.calls = p.signature(name), append(p.calls, call)
}

// checkCallees turns the calls of functions that the file never defined into C's builtins, or refuses them.
func (p *programParser) checkCallees() {
	for _, call := range p.calls {
		if call.Callee.Index >= 0 || call.Callee.Opaque != "" {
			continue
		}
		name := call.Callee.Name
		if ir.IsBuiltinName(name) && call.Op == ir.OpCall {
			makeBuiltin(call, name)
			continue
		}
		known := ir.BuiltinNames()
		for _, f := range p.prog.Funcs {
			known = append(known, f.Name)
		}
		hint := ir.DidYouMean(name, known)
		if hint == "" {
			hint = statementHint(name, Token{})
		}
		p.Fail(call.Pos, "there is no function %s%s", fault.Quote(name), hint)
	}
}

func (p *programParser) file() {
	p.Next()
	p.skipEnds()
	p.prog.Bare = p.Tok.Kind != tokFunc && !p.atData()
	if p.prog.Bare {
		p.begin(Token{Text: "main", Pos: 1, Line: 1})
		p.b.Enter()
		p.statements()
		if p.Tok.Kind != TokEOF {
			p.Fail(p.Tok.Pos, "this `}` closes nothing")
		}
		p.b.At(p.Tok.Pos, p.Tok.Line)
		p.finish()
		return
	}
	for p.Tok.Kind != TokEOF {
		switch {
		case p.Tok.Kind == tokFunc || p.Is("static") && p.Peek().Kind == tokFunc:
			p.function()
		case p.atData():
			p.dataDeclaration()
		default:
			p.Fail(p.Tok.Pos, "expected `func`, found %s; in a file with functions, every statement is inside one", p.Tok)
		}
	}
	if len(p.prog.Funcs) == 0 {
		p.Fail(1, "every function of the file is opaque")
	}
	p.takeNotes(len(p.notes))
}

// define returns the signature for a function that the file has not defined yet.
func (p *programParser) define(name Token) *ir.Signature {
	sig := p.signature(name.Text)
	if sig.Opaque != "" {
		p.Fail(name.Pos, "function %s is already declared as opaque", name)
	}
	if sig.Index >= 0 {
		p.Fail(name.Pos, "function %s is already defined at line %d", name, p.prog.Funcs[sig.Index].Entry.Line)
	}
	if isCoreBuiltin(name.Text) {
		p.Fail(name.Pos, "%s is built in; give the function another name", name)
	}
	return sig
}

func (p *programParser) begin(name Token) {
	sig := p.define(name)
	sig.Index = len(p.prog.Funcs)
	p.b.Reset(sig)
	p.b.At(name.Pos, name.Line)
	p.names.reset()
	p.labels.reset()
	p.mentions = p.mentions[:0]
}

func (p *programParser) finish() {
	for _, m := range p.mentions {
		if p.b.Placed(m.label) {
			continue
		}
		var placed []string
		for _, other := range p.mentions {
			if p.b.Placed(other.label) {
				placed = append(placed, p.b.LabelName(other.label))
			}
		}
		name := p.b.LabelName(m.label)
		p.Fail(m.pos, "there is no label %s in this function%s", fault.Quote(name), ir.DidYouMean(name, placed))
	}
	p.prog.Funcs = append(p.prog.Funcs, p.b.Finish())
}

func (p *programParser) function() {
	above := len(p.notes)
	internal := p.Take("static")
	p.Next()
	name := p.Name("the function's name")
	if p.Tok.Kind == tokArrow || p.Is("opaque") || p.Is("library") || p.Is("indirect") {
		p.opaque(name, above)
		return
	}
	p.begin(name)
	p.takeNotes(above)
	sig := p.b.Func().Signature
	sig.Internal = internal
	p.parameters(sig)
	p.result(sig)
	p.attributes(sig)
	if p.Tok.Kind == tokColon || p.Tok.Kind == TokName && sig.Result == nil {
		p.Expected("`{`, or `->` and the result's type")
	}
	p.b.Enter()
	p.block()
	p.finish()
	if len(p.notes) > 0 && p.notes[0].trailing {
		p.takeNotes(1)
	}
	p.skipEnds()
}

func (p *programParser) result(sig *ir.Signature) {
	if p.take(tokArrow) {
		if p.Tok.Kind == tokLBracket {
			p.Fail(p.Tok.Pos, "a function cannot return an array; pass one to be filled")
		}
		sig.Result = p.Type()
	}
}

// attributes reads what may follow a function's result: `unset`, `variadic`, `untyped`, `fixed "why"` and
// `caveat "what"`.
func (p *programParser) attributes(sig *ir.Signature) {
	sig.ResultUnset = sig.Result != nil && p.Take("unset")
	sig.Variadic = p.Take("variadic")
	sig.Untyped = p.Take("untyped")
	if p.Take("fixed") {
		sig.Fixed = p.quoted("the reason why it is fixed")
	}
	for p.Take("caveat") {
		sig.Caveats = append(sig.Caveats, p.quoted("the caveat"))
	}
}

// quoted passes a text in double quotes, which must not be empty.
func (p *programParser) quoted(what string) string {
	if p.Tok.Kind != TokString || len(p.Tok.Text) == len(`""`) {
		p.Expected(what + ", in double quotes")
	}
	text, err := strconv.Unquote(p.Tok.Text)
	if err != nil { // a backslash that starts no escape stands for itself
		text = strings.Trim(p.Tok.Text, `"`)
	}
	p.Next()
	return text
}

// opaque reads the rest of `func f -> int opaque "why"`. The layout keeps the line as it keeps a comment.
func (p *programParser) opaque(name Token, above int) {
	sig := p.define(name)
	p.result(sig)
	switch {
	case p.Take("library"):
		if libc.Lookup(name.Text) == nil {
			p.Fail(name.Pos, "%s is not a known function of the C library; declare it as `opaque`", name)
		}
		sig.Library, sig.Opaque = true, libc.Reason
	case p.Take("indirect"):
		sig.Indirect, sig.Opaque = true, ir.IndirectReason
	case p.Take("opaque"):
		sig.Opaque = p.quoted("the reason why it is opaque")
		if p.Take("text") {
			sig.Identity = p.quoted("the text that it stands for")
		}
	default:
		p.Fail(name.End, "expected `(` and the parameters of %s", name)
	}
	p.prog.Opaques = append(p.prog.Opaques, sig)
	p.notes = slices.Insert(p.notes, above, note{text: string(appendOpaque(nil, sig))})
	p.skipEnds()
}

func (p *programParser) parameters(sig *ir.Signature) {
	opened := p.Tok.Pos
	p.Need("(")
	p.inHeader = true
	defer func() { p.inHeader = false }()
	for p.Tok.Kind != tokRParen {
		name := p.Name("a parameter")
		v := p.variable(&name)
		if v.Type != nil {
			p.Fail(name.Pos, "there are two parameters named %s", name)
		}
		if !p.take(tokColon) {
			p.Expected("`:` and a type, as in `n: int`")
		}
		v.Restrict = p.Is("restrict") && p.Peek().Op == ir.OpMul && p.Take("restrict")
		v.SetType(p.Type())
		sig.Params = append(sig.Params, v)
		if !p.take(tokComma) {
			break
		}
	}
	p.close(tokRParen, opened)
	// An extent may have named a later parameter, out of turn.
	f := p.b.Func()
	for _, v := range f.Vars {
		if v.Type == nil {
			p.Fail(v.Pos, "%s is not a parameter, and a parameter's extents can name nothing else", fault.Quote(v.Name))
		}
	}
	for id, v := range sig.Params {
		f.Vars[id], v.ID = v, int32(id)
	}
}

func (p *programParser) skipEnds() {
	for p.Tok.Kind == TokNewline || p.Tok.Kind == tokSemicolon {
		p.Next()
	}
}

// takeNotes hands the first n comments and blank lines to the builder.
func (p *programParser) takeNotes(n int) {
	for _, note := range p.notes[:n] {
		switch {
		case note.text == "":
			p.b.Note(ir.MarkBlank, "")
		case note.trailing:
			p.b.Note(ir.MarkTrailing, note.text)
		default:
			p.b.Note(ir.MarkComment, note.text)
		}
	}
	p.notes = slices.Delete(p.notes, 0, n)
}
