package text_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/text"
)

// patternParser reads text in which f is an operator and every other name an expression.
func patternParser(source string) *text.Parser {
	p := text.NewParser(&ir.Source{Name: "t.trans", Text: []byte(source)})
	p.Resolve = func(name text.Token) *ir.Var { return ir.NewVar(name.Text, nil, 0) }
	p.ResolveOp = func(name text.Token) *ir.Var {
		if name.Text != "f" {
			return nil
		}
		return p.Resolve(name)
	}
	return p
}

func TestTokensOfRules(t *testing.T) {
	p := patternParser("¬EX.then p@7.init∧∃x: var. a=>\nb[j->i] ~ 7.2 → \"a b\"⇒ _\n\n\nlet")
	var got []string
	err := p.Try(func() {
		for p.Next(); p.Tok.Kind != text.TokEOF; p.Next() {
			got = append(got, p.Tok.Text)
		}
	})
	same(t, `!|EX|.|then|p|@|7|.|init|&&|exists|x|:|var|.|a|=>|b|[|j|->|i|]|~|7.2|->|"a b"|=>|_|`+"\n|let<nil>",
		fmt.Sprint(strings.Join(got, "|"), err))
}

func TestPatterns(t *testing.T) {
	for text, kind := range map[string]ir.StmtKind{
		"_ := a f b": ir.Assign, "x := g(_, 1)": ir.Call, "x := shl(y, 1)": ir.Assign, "var x: _": ir.Declare,
		"*p := a[i][j + 1]": ir.Assign, "x := new [n]int": ir.New, "return": ir.Return, "g()": ir.Call,
	} {
		p := patternParser(text + " => rest")
		var s ir.Stmt
		if err := p.Try(func() { p.Next(); s = p.Simple(); p.Need("=>") }); err != nil || s.Kind != kind {
			t.Errorf("%s: kind %d, %v", text, s.Kind, err)
		}
		same(t, text, s.String())
	}
}

func TestRewindAfterAFault(t *testing.T) {
	p := patternParser("# far\n\n# One.\n// Two.\n(a + b * c < d and e)")
	err := p.Try(func() {
		p.Next()
		same(t, "One.\nTwo.", p.Doc())
		start := p.Mark()
		same(t, "t.trans:5:16: expected `)`, found `and`", fmt.Sprint(p.Try(func() { p.Expr() })))
		p.Rewind(start)
		p.Need("(")
		same(t, "a + b * c", p.ExprFrom(ir.OpAdd.Precedence()).String())
		same(t, "< d", p.Tok.Text+" "+p.Peek().Text)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCheckLeavesItsArgumentAlone(t *testing.T) {
	x := ir.NewVar("x", ir.FloatType, 0).Ref
	right := ir.Binary(ir.OpMul, x, x)
	sum := &ir.Expr{Op: ir.OpAdd, Args: []*ir.Expr{ir.IntConst(1), right}}
	typed, err := ir.CheckExpr(sum)
	if err != nil || typed.Type != ir.FloatType || typed.Args[1] != right || sum.Type != nil {
		t.Fatal(typed, err)
	}
	same(t, "1 + x * x, 1.0 + x * x", fmt.Sprint(sum, ", ", typed))

	_, err = ir.CheckStmt(&ir.Signature{}, ir.Stmt{Kind: ir.Assign, Dst: ir.IntConst(1), Src: x})
	same(t, "cannot assign to `1`", fmt.Sprint(err))
	// A rule that propagated nil would make a text that no longer parses.
	null := &ir.Expr{Op: ir.OpConst, Type: ir.PointerTo(ir.IntType)}
	_, err = ir.CheckExpr(&ir.Expr{Op: ir.OpDeref, Args: []*ir.Expr{null}})
	same(t, "`*` follows a pointer, not `nil`", fmt.Sprint(err))
}
