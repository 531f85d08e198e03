package tree

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
)

// Unmodelled says why evaluating e has no model, whatever its operands do; or returns "". It does not look into
// parentheses.
func (e *Expr) Unmodelled() string {
	switch {
	case e.Why != "" || e.Kind == Paren:
		return e.Why
	case e.Changes() && e.Kids[0].Type.Decayed() != e.Kids[0].Type:
		return unsuited
	case e.Changes():
		return e.Kids[0].whyNotAccessed()
	case e.Kind == Unary && e.Op == "&":
		return e.Kids[0].whyNotPlaced()
	case e.Kind == Call:
		return e.whyNotCalled()
	case e.IsPlace():
		return e.whyNotAccessed()
	}
	return ""
}

// whyNotPlaced says why the graph cannot name the place e.
func (e *Expr) whyNotPlaced() string {
	for e = e.Bare(); e != nil && e.IsPlace(); e = e.Holder() {
		switch m := e.Member; {
		case e.Why != "":
			return e.Why
		case e.Object != nil && e.Object.Why != "":
			return e.Object.Name + " " + e.Object.Why
		case m != nil && m.BitField:
			return m.Name + " is a bit-field"
		case m != nil && m.Record.Why != "":
			return cmp.Or(m.Name, "it") + " is a member of " + m.Record.Why
		}
	}
	if e != nil && e.Kind == Unknown {
		return e.Why
	}
	return ""
}

// whyNotAccessed says why the graph cannot read or write the place e.
func (e *Expr) whyNotAccessed() string {
	if why := e.whyNotPlaced(); why != "" || e.Type.Kind == ArrayType || e.Type.Kind == FuncType {
		return why
	}
	e = e.Bare()
	switch {
	case e.Type.Why != "":
		return e.subject() + " is " + e.Type.Why
	case e.Type.HoldsVolatile():
		return e.subject() + " has a volatile member"
	case e.Type.Kind == VoidType || e.Type.Kind == RecordType && e.Type.Record.Align == 0 || !e.IsPlace():
		return unsuited
	}
	return ""
}

// subject names a place for a reason.
func (e *Expr) subject() string {
	switch e = e.Bare(); {
	case e.Kind == Name:
		return e.Object.Name
	case e.Kind == Select:
		return e.Member.Name
	case e.Holder() != nil:
		return "an element of " + e.Holder().subject()
	case e.Kind == Index || e.Kind == Unary && e.Op == "*":
		return "what " + e.Kids[0].subject() + " leads to"
	}
	return "a value"
}

// HoldsVolatile reports whether some part of a value of type t is volatile.
func (t *Type) HoldsVolatile() bool {
	t = t.Element()
	return t.Why == volatile || t.Kind == RecordType && t.Record.holdsVolatile
}

func (e *Expr) whyNotCalled() string {
	o, called, args := e.Callee(), e.Kids[0].Called(), e.Kids[1:]
	switch {
	case len(args) < len(called.Params) || len(args) > len(called.Params) && called.Prototyped && !called.Variadic:
		return "its arguments do not suit the function"
	case o == nil:
		return ""
	case o.Why != "" && o.Func == nil:
		return o.Name + " " + o.Why
	case !e.Type.passesAs(o.Type.Elem) || e.Type.Number != o.Number:
		return o.Name + " is declared in two ways"
	case o.Func == nil:
		return whyNotBuiltin(o, args)
	case len(args) < len(o.Func.Params) || len(args) > len(o.Func.Params) && !o.Type.Variadic:
		return "its arguments do not suit " + o.Name
	}
	for i, param := range o.Func.Params {
		passed := args[i].Type.Promoted()
		if i < len(called.Params) {
			passed = called.Params[i].Promoted()
		}
		if !passed.passesAs(param.Type.Promoted()) {
			return "its arguments do not suit " + o.Name
		}
	}
	return ""
}

// A Fingerprinter sums up the types and constants that expressions name. It remembers the records that it has met.
type Fingerprinter map[*Record][sha256.Size]byte

// Of returns a text that is the same for two expressions with the same tokens only if those name the same types,
// layouts and constants.
func (known Fingerprinter) Of(exprs ...*Expr) string {
	sum := sha256.New()
	record := func(r *Record) { _, _ = fmt.Fprint(sum, known.closure(r)) } // a hash takes all that is written
	for _, e := range exprs {
		_, _ = fmt.Fprintln(sum, e.Words())
		e.Walk(func(part *Expr) {
			_, _ = fmt.Fprintln(sum, part.Kind, len(part.Kids), part.Bits)
			if part.Kind == String { // the tokens do not show that of __func__
				_, _ = fmt.Fprintf(sum, "%q\n", part.Op)
			}
			describe(sum, part.Type, record)
			describe(sum, part.Of, record)
			if o := part.Object; o != nil {
				_, _ = fmt.Fprintln(sum, o.Why, o.Storage, o.External)
			}
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// closure sums up a record and all those that its members lead to.
func (known Fingerprinter) closure(root *Record) [sha256.Size]byte {
	if found, ok := known[root]; ok {
		return found
	}
	sum := sha256.New()
	records, number := []*Record{root}, map[*Record]int{root: 1}
	refer := func(r *Record) {
		if number[r] == 0 {
			records = append(records, r)
			number[r] = len(number) + 1
		}
		_, _ = fmt.Fprintln(sum, number[r])
	}
	for len(records) > 0 {
		r := records[0]
		records = records[1:]
		_, _ = fmt.Fprintln(sum, r.Union, r.Size, r.Align, r.Why, len(r.Members))
		for _, m := range r.Members {
			_, _ = fmt.Fprintln(sum, m.Name, m.Offset, m.BitField, m.Width)
			describe(sum, m.Type, refer)
		}
	}
	known[root] = [sha256.Size]byte(sum.Sum(nil))
	return known[root]
}

// describe writes all that is known of a type, which may be nil, and leaves its records to a function.
func describe(w io.Writer, t *Type, record func(*Record)) {
	for ; t != nil; t = t.Elem {
		_, _ = fmt.Fprintln(w, t.Kind, t.Number, t.Count, t.other, t.size, t.Const, t.Restrict, t.Why, len(t.Params), t.Variadic)
		for _, param := range t.Params {
			describe(w, param, record)
		}
		if t.Record != nil {
			record(t.Record)
		}
	}
}
