package tree

import (
	"slices"

	"modernc.org/cc/v4"
	"transcheck/ir"
)

// A converter turns cc's trees into ours. It resolves names and finds types itself, since cc's types lose qualifiers
// and attributes. From cc's checker it takes little but layouts and alignments.
type converter struct {
	file   *File
	scopes []map[string]meaning // a tag is entered as `struct name`, whatever its keyword
	linked map[string]*Object   // the globals, however they were declared

	definitions map[*Object]*cc.FunctionDefinition
	mentioned   map[*Object]bool // by a function or an initializer
	reached     []*Object        // the functions that are mentioned, and may yet have to be converted
	aliased     []string         // the names for which an `alias` attribute makes a second one
	inAssembly  []string         // the words in assembly language
	aliases     []alias
	redirects   bool // the file may change stdout

	fn      *Func
	named   map[*Object]bool
	gaveUp  map[*Func]string
	extents []*Expr // those met in types, and not yet given to a declarator or an expression

	log    []logged
	spans  []pendingSpan
	muted  bool // parts get no spans
	anchor int  // the offset that stands for them
	depth  int
}

// A meaning is what a name stands for. One field is set.
type meaning struct {
	object     *Object
	typ        *Type
	enumerator *Expr
}

func newConverter(file *File) *converter {
	return &converter{
		file: file, scopes: []map[string]meaning{{}}, linked: map[string]*Object{}, muted: true,
		definitions: map[*Object]*cc.FunctionDefinition{}, mentioned: map[*Object]bool{}, gaveUp: map[*Func]string{},
	}
}

func (c *converter) unit(list *cc.TranslationUnit) {
	for ; list != nil; list = list.TranslationUnit {
		switch d := list.ExternalDeclaration; {
		case d.Case == cc.ExternalDeclarationFuncDef:
			c.definition(d.FunctionDefinition)
		case d.Case == cc.ExternalDeclarationDecl && d.Declaration != nil:
			c.log = nil
			c.declaration(d.Declaration)
		case d.Case == cc.ExternalDeclarationAsmStmt:
			c.noteAssembly(d.AsmStatement.Asm)
			c.file.Assembly = append(c.file.Assembly, cc.NodeSource(d.AsmStatement.Asm))
		}
	}
	for _, name := range c.aliased {
		if target := c.linked[name]; target != nil {
			target.External = true // since it can be reached without its name
			c.mention(target)
		}
	}
	c.defineAliases()
	c.settleAssembly()
	// Headers define thousands of inline functions, so only those that are mentioned are converted.
	for done := 0; done < len(c.file.Funcs) || len(c.reached) > 0; {
		if len(c.reached) == 0 {
			c.settleWhole(c.file.Funcs[done])
			done++
			continue
		}
		o := c.reached[0]
		c.reached = c.reached[1:]
		if def := c.definitions[o]; def != nil && o.Func == nil {
			c.function(o, def)
		}
	}
	c.settleOutput()
}

func (c *converter) isOwn(token cc.Token) bool {
	return c.file.position(token).Filename == c.file.Source.Name
}

// definition declares a function, and converts it if it is the file's own.
func (c *converter) definition(def *cc.FunctionDefinition) {
	specifiers := c.declarationSpecifiers(def.DeclarationSpecifiers)
	t := c.declaredType(&specifiers, def.Declarator)
	object := c.declare(def.Declarator, t, specifiers)
	switch own := c.isOwn(def.CompoundStatement.Token); {
	case object == nil || t.Kind != FuncType:
	case own && object.Func == nil:
		c.definitions[object] = def
		c.function(object, def)
	case !own && !specifiers.gnuInline: // such a body only repeats that of the library
		c.definitions[object] = def
		if object.Implicit || object.External && !specifiers.inline {
			c.mention(object)
		}
	}
}

func (c *converter) function(object *Object, def *cc.FunctionDefinition) {
	c.fn = &Func{Object: object}
	object.Func, object.Defined = c.fn, true
	c.named = map[*Object]bool{}
	c.log, c.spans, c.anchor = nil, nil, 0
	own := c.isOwn(def.CompoundStatement.Token)
	if own {
		c.anchor = c.file.position(def.CompoundStatement.Token).Offset
	} else {
		c.fn.Fixed = ir.InHeader
	}
	c.open()
	c.extents = nil
	c.fn.Params = c.definedParameters(def)
	c.fn.Extents = c.takeExtents(0)
	c.log, c.muted = nil, !own
	c.fn.Body = c.block(def.CompoundStatement)
	c.close()
	c.settleSpans()
	c.checkJumps(c.fn.Body)
	for _, param := range c.fn.Params {
		param.Scope = c.fn.Body.Span
	}
	c.file.Funcs = append(c.file.Funcs, c.fn)
	c.fn, c.muted = nil, true
}

// giveUp leaves the whole function without a model, since its flow of control is not known.
func (c *converter) giveUp(why string) {
	if c.fn != nil && c.gaveUp[c.fn] == "" {
		c.gaveUp[c.fn] = why
	}
}

// settleWhole sets fn.Whole if the function has no model. By now every name at file scope is known.
func (c *converter) settleWhole(fn *Func) {
	why := c.gaveUp[fn]
	if fn.Why != "" {
		why = fn.Name + " " + fn.Why
	}
	if why == "" || fn.Whole != nil {
		return
	}
	c.log = nil
	fn.Whole = c.unknown(c.definitions[fn.Object], why)
	fn.Whole.Type, fn.Whole.tokens = fn.Type.Elem, c.log
	for _, o := range fn.Named {
		if o.Storage != Local {
			fn.Whole.Kids = append(fn.Whole.Kids, addressOf(o))
		} else { // a pragma may have changed its layout
			fn.Whole.Kids = append(fn.Whole.Kids, &Expr{Kind: Unknown, Type: o.Type})
		}
	}
	fn.Fixed = "it has no model, since " + why
}

// checkJumps looks for jumps within `({ … })`. The writer does not follow them, and where the expression is part of
// a loop's header or has no model, neither does the graph.
func (c *converter) checkJumps(body *Stmt) {
	body.Walk(func(s *Stmt) {
		s.Exprs(func(e *Expr) {
			jumps, modelled := false, s.Kind != For && s.Kind != While && s.Kind != Do && s.Kind != Switch
			e.Walk(func(part *Expr) { jumps = jumps || part.Body != nil && jumpsOut(part.Body, false, false) })
			if !jumps {
				return
			}
			c.fn.Fixed = "it jumps within an expression"
			e.Walk(func(part *Expr) { modelled = modelled && part.Unmodelled() == "" })
			if !modelled {
				c.giveUp(c.fn.Fixed)
			}
		})
	})
}

// jumpsOut reports whether s holds a jump or a label that may belong to a statement around it.
func jumpsOut(s *Stmt, inLoop, inSwitch bool) bool {
	switch s.Kind {
	case Goto, Label, Return:
		return true
	case Break:
		return !inLoop && !inSwitch
	case Continue:
		return !inLoop
	case For, While, Do:
		inLoop = true
	case Switch:
		inSwitch = true
	}
	return slices.ContainsFunc(s.Body, func(kid *Stmt) bool { return jumpsOut(kid, inLoop, inSwitch) })
}

func (c *converter) open() { c.scopes = append(c.scopes, map[string]meaning{}) }

// close ends a scope at the last token logged.
func (c *converter) close() {
	for _, m := range c.innermost() {
		if m.object != nil && m.object.Within != nil {
			m.object.Scope.End = c.here() + 1
		}
	}
	c.scopes = c.scopes[:len(c.scopes)-1]
}

func (c *converter) innermost() map[string]meaning { return c.scopes[len(c.scopes)-1] }

func (c *converter) lookUp(name string) meaning {
	for _, scope := range slices.Backward(c.scopes) {
		if m, ok := scope[name]; ok {
			return m
		}
	}
	return meaning{}
}

// mention notes that the program needs an object.
func (c *converter) mention(object *Object) {
	if c.fn != nil && !c.named[object] {
		c.named[object] = true
		c.fn.Named = append(c.fn.Named, object)
	}
	if c.mentioned[object] {
		return
	}
	c.mentioned[object] = true
	switch object.Storage {
	case Static:
		c.file.Statics = append(c.file.Statics, object)
	case Function:
		c.reached = append(c.reached, object)
	}
	if object.External && readsErrno(object.Name) {
		c.errno()
	}
}

// takeExtents returns the extents that have been met since there were some number of them.
func (c *converter) takeExtents(since int) []*Expr {
	taken := slices.Clone(c.extents[since:])
	c.extents = c.extents[:since]
	return taken
}

// unknown passes over something whose form we do not model, and returns it with all that its tokens may name.
func (c *converter) unknown(node cc.Node, why string) *Expr {
	e := &Expr{Kind: Unknown, Type: unknownType, Why: why, HasEffects: true}
	tokens := cc.NodeTokens(node)
	c.pass(tokens...)
	for _, token := range tokens {
		word := token.SrcStr()
		if word == "goto" {
			c.giveUp("it jumps from within assembly language")
		}
		for _, m := range []meaning{c.lookUp(word), c.lookUp(tagName(word))} {
			switch {
			case m.object != nil:
				c.mention(m.object)
				m.object.Pinned = true
				e.Kids = append(e.Kids, addressOf(m.object))
			case m.typ != nil:
				e.Kids = append(e.Kids, &Expr{Kind: Unknown, Type: m.typ})
			case m.enumerator != nil:
				e.Kids = append(e.Kids, m.enumerator)
			}
		}
	}
	return e
}

func addressOf(o *Object) *Expr {
	return &Expr{Kind: Unary, Op: "&", Type: o.Type.Pointer(), Kids: []*Expr{{Kind: Name, Type: o.Type, Object: o}}}
}
