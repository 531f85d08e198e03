package tree

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A converter turns cc's trees into ours. It passes over a function's tokens in order and logs where each lies.
// All the tokens of a macro call lie at the call's start, so a part is whole if its neighbours lie elsewhere.
type converter struct {
	file   *File
	scopes []map[string]*Object // a nil Object is a type or an enumerator
	linked map[string]*Object   // the globals, however they were declared
	fn     *Func
	named  map[*Object]bool
	log    []logged
	spans  []pendingSpan
	muted  bool // the tokens have been logged already
	depth  int
}

type logged struct {
	offset int
	word   string
}

type pendingSpan struct {
	span        *Span
	first, last int
}

func newConverter(file *File) *converter {
	return &converter{file: file, scopes: []map[string]*Object{{}}, linked: map[string]*Object{}}
}

func (c *converter) unit(list *cc.TranslationUnit) {
	for ; list != nil; list = list.TranslationUnit {
		switch d := list.ExternalDeclaration; {
		case d.Case == cc.ExternalDeclarationFuncDef:
			c.function(d.FunctionDefinition)
		case d.Case == cc.ExternalDeclarationDecl && d.Declaration != nil:
			c.muted = true
			for l := d.Declaration.InitDeclaratorList; l != nil; l = l.InitDeclaratorList {
				c.initialize(c.declare(l.InitDeclarator.Declarator), l.InitDeclarator)
			}
			c.muted = false
		}
	}
}

func (c *converter) function(def *cc.FunctionDefinition) {
	object := c.declare(def.Declarator)
	signature, ok := def.Declarator.Type().(*cc.FunctionType)
	if !ok || c.file.position(def.CompoundStatement.Token).Filename != c.file.Source.Name {
		return
	}
	c.fn = &Func{Object: object, Void: signature.Result().Kind() == cc.Void}
	c.named = map[*Object]bool{}
	c.log = c.log[:0]
	c.spans = c.spans[:0]
	object.Func, object.Number = c.fn, numberOf(signature.Result())
	c.open()
	c.muted = true
	for _, param := range signature.Parameters() {
		if param.Declarator != nil && param.Name() != "" {
			c.fn.Params = append(c.fn.Params, c.declare(param.Declarator))
		}
	}
	c.muted = false
	c.fn.Body = c.block(def.CompoundStatement)
	c.close()
	c.settleSpans()
	for _, param := range c.fn.Params {
		param.Storage, param.Scope = Param, c.fn.Body.Span
	}
	c.file.Funcs, c.fn = append(c.file.Funcs, c.fn), nil
}

// giveUp leaves the whole function without a model, since its flow of control is not known.
func (c *converter) giveUp(why string) {
	if c.fn != nil && c.fn.Why == "" {
		c.fn.Why = why
	}
}

func (c *converter) open() { c.scopes = append(c.scopes, map[string]*Object{}) }

// close ends a scope at the last token logged.
func (c *converter) close() {
	for _, object := range c.scopes[len(c.scopes)-1] {
		if object != nil && !object.External && len(c.log) > 0 {
			object.Scope.End = c.log[len(c.log)-1].offset + 1
		}
	}
	c.scopes = c.scopes[:len(c.scopes)-1]
}

func (c *converter) lookUp(name string) *Object {
	for _, scope := range slices.Backward(c.scopes) {
		if object, ok := scope[name]; ok {
			return object
		}
	}
	return nil
}

func (c *converter) mention(object *Object) {
	if c.fn != nil && !c.named[object] {
		c.named[object] = true
		c.fn.Named = append(c.fn.Named, object)
	}
}

// pass logs the tokens that are present.
func (c *converter) pass(tokens ...cc.Token) {
	for _, token := range tokens {
		if c.muted || token.Ch == 0 {
			continue
		}
		at := c.file.position(token)
		if at.Filename != c.file.Source.Name {
			c.giveUp("its body holds an #include")
			at.Offset = 0
		}
		c.log = append(c.log, logged{at.Offset, token.SrcStr()})
	}
}

// begin starts a part of the tree, and returns the mark that ends it.
func (c *converter) begin() int {
	c.depth++
	if c.depth > ir.MaxNesting {
		panic(c.file.tooDeep(c.here()))
	}
	return len(c.log)
}

func (c *converter) end(s *Span, mark int) {
	c.depth--
	c.cover(s, mark)
}

// cover makes s the span of the tokens logged since mark.
func (c *converter) cover(s *Span, mark int) {
	if mark < len(c.log) && !c.muted {
		c.spans = append(c.spans, pendingSpan{s, mark, len(c.log) - 1})
	} else {
		*s = Span{Start: c.here(), End: c.here()}
	}
}

func (c *converter) here() int {
	if c.fn == nil || len(c.log) == 0 {
		return 0
	}
	return c.log[len(c.log)-1].offset
}

func (c *converter) settleSpans() {
	for _, p := range c.spans {
		first := c.log[p.first].offset
		last := c.log[p.last].offset
		next := len(c.file.Source.Text)
		if p.last+1 < len(c.log) {
			next = c.log[p.last+1].offset
		}
		whole := next > last && (p.first == 0 || c.log[p.first-1].offset < first)
		*p.span = Span{Start: first, End: max(first, c.file.endOf(c.log[p.last], next)), Whole: whole}
	}
}

// endOf returns the end of a token, with the arguments of a macro or the rest of a string.
// The parser's next token lies at limit.
func (f *File) endOf(last logged, limit int) int {
	i := f.tokenAt(last.offset)
	if i == len(f.Tokens) || f.Tokens[i].Kind == csyntax.Punctuation {
		return min(last.offset+len(last.word), len(f.Source.Text))
	}
	first, depth := f.Tokens[i], 0
	end := first.End
	for _, token := range f.Tokens[i+1:] {
		c := f.Source.Text[token.Start]
		switch {
		case token.Start >= limit || first.Kind != csyntax.Word && first.Kind != csyntax.Quoted:
			return end
		case token.Kind == csyntax.Comment:
			continue
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && token.Kind != csyntax.Quoted && first.Kind != csyntax.Quoted:
			return end
		}
		end = token.End
	}
	return end
}

// unknown passes over something that we do not model, and returns it with each variable that it mentions.
func (c *converter) unknown(node cc.Node, why string) *Expr {
	e, mark := &Expr{Kind: Unknown, Op: why}, c.begin()
	tokens := cc.NodeTokens(node)
	c.pass(tokens...)
	changes := slices.ContainsFunc(tokens, mayChange)
	words := make([]string, len(tokens))
	for i, token := range tokens {
		words[i] = token.SrcStr()
		switch words[i] {
		case "goto", "return", "break", "continue":
			c.giveUp("it jumps from within an expression")
		}
		if object := c.lookUp(words[i]); object != nil && (i == 0 || words[i-1] != "." && words[i-1] != "->") {
			c.mention(object)
			object.Pinned = true
			object.Escapes = object.Escapes || changes || len(object.Dims) > 0
			object.Assigned = object.Assigned || changes
			e.Kids = append(e.Kids, &Expr{Kind: Name, Object: object})
			if changes {
				e.Kids[len(e.Kids)-1] = &Expr{Kind: Unary, Op: "&", Kids: []*Expr{e.Kids[len(e.Kids)-1]}}
			}
		}
	}
	e.Words = strings.Join(words, " ")
	c.end(&e.Span, mark)
	return e
}

// mayChange reports whether a token can be part of assigning to a variable or taking its address.
func mayChange(token cc.Token) bool {
	switch word := token.SrcStr(); word {
	case "&", "++", "--", "asm", "__asm", "__asm__":
		return true
	case "==", "!=", "<=", ">=":
		return false
	default:
		return strings.HasSuffix(word, "=")
	}
}
