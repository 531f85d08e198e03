package lower

import (
	"cmp"
	"strconv"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// structures holds the graph's types for those of a file.
type structures struct {
	records    map[*tree.Record]*ir.Type
	others     map[string]*ir.Type
	fields     map[*tree.Member]*ir.Field
	incomplete []*tree.Record // those that only a pointer has led to so far
	typeNames  *namer
}

func newStructures() structures {
	return structures{
		records: map[*tree.Record]*ir.Type{}, others: map[string]*ir.Type{}, fields: map[*tree.Member]*ir.Field{},
		typeNames: newNamer(func(name string) bool { return name == "void" || name == "restrict" || ir.BasicNamed(name) != nil }),
	}
}

// numberType returns the type that models a C number.
func numberType(n csyntax.Number) *ir.Type {
	switch n {
	case csyntax.Int:
		return ir.Int32Type
	case csyntax.Long:
		return ir.Int64Type
	}
	return n.Type()
}

// typeOf returns the graph's type for one of C; nil for void. extents holds those that are found at run time, and 1
// stands for any other, which lies in a prototype.
func (u *unit) typeOf(t *tree.Type, extents map[*tree.Expr]*ir.Expr) *ir.Type {
	if t.Kind == tree.VoidType {
		return nil
	}
	made := u.convertType(t, extents, false)
	for len(u.incomplete) > 0 {
		next := u.incomplete[0]
		u.incomplete = u.incomplete[1:]
		u.complete(next)
	}
	return made
}

// convertType leaves a structure that is pointed to for later, since it may hold the one that is being converted.
func (u *unit) convertType(t *tree.Type, extents map[*tree.Expr]*ir.Expr, pointedTo bool) *ir.Type {
	switch t.Kind {
	case tree.NumberType:
		return numberType(t.Number)
	case tree.PointerType:
		return ir.PointerTo(u.convertType(t.Elem, extents, true))
	case tree.ArrayType:
		var extent *ir.Expr
		if t.Extent != nil {
			extent = cmp.Or(extents[t.Extent], ir.IntConst(1))
		} else if t.Count >= 0 {
			extent = ir.IntConst(t.Count)
		}
		return ir.ArrayOf(extent, u.convertType(t.Elem, extents, pointedTo))
	case tree.RecordType:
		if u.records[t.Record] == nil {
			made := ir.NewStruct(u.typeNames.name(cmp.Or(t.Record.Name, "anonymous")))
			u.records[t.Record], u.Types[made] = made, t
			u.incomplete = append(u.incomplete, t.Record)
		}
		if !pointedTo {
			u.complete(t.Record)
		}
		return u.records[t.Record]
	case tree.OtherType:
		return u.other(t)
	}
	return ir.VoidType
}

// unknownSize is the bytes that stand for a value whose size is not known. No operation on one has a model.
const unknownSize = 16

// other returns the bytes that stand for a type without a model.
func (u *unit) other(t *tree.Type) *ir.Type {
	size, known := t.Size()
	if !known {
		size = unknownSize
	}
	key := t.Why + strconv.FormatInt(size, 10)
	if u.others[key] == nil {
		made := ir.NewStruct(u.typeNames.name(nameFor(cmp.Or(t.Declare(""), ir.Unmodelled))))
		made.Complete([]*ir.Field{words(ir.Unmodelled, size, 1)})
		u.others[key], u.Types[made] = made, t
	}
	return u.others[key]
}

// words returns a member that fills some bytes with unsigned integers, each of a size.
func words(name string, bytes, each int64) *ir.Field {
	kind := map[int64]ir.Kind{1: ir.U8, 2: ir.U16, 4: ir.U32, 8: ir.U64}[each]
	return &ir.Field{Name: name, Type: ir.ArrayOf(ir.IntConst(bytes/each), ir.Basic(kind))}
}

// complete gives a structure its members, at the offsets that C has for them.
func (u *unit) complete(r *tree.Record) {
	t := u.records[r]
	switch {
	case t.IsComplete() || r.Align == 0:
	case r.Why != "" && r.Size%min(r.Align, 8) == 0:
		t.Complete([]*ir.Field{words(ir.Unmodelled, r.Size, min(r.Align, 8))})
	case r.Why != "":
		t.Complete([]*ir.Field{words(ir.Unmodelled, r.Size, 1)})
	default:
		t.Complete(u.members(r))
	}
}

// members returns those of a structure, with bytes for each run of bit-fields and for each gap that the graph's own
// layout would not leave.
func (u *unit) members(r *tree.Record) []*ir.Field {
	var fields []*ir.Field
	names := newNamer(nil)
	end, widest, afterBits := int64(0), int64(1), false
	reach := func(offset, align int64) {
		if afterBits && offset > end {
			fields = append(fields, words(names.name(ir.Unmodelled), offset-end, 1))
		} else if offset-end >= align {
			fields = append(fields, words(names.name("padding"), offset-end, 1))
		}
	}
	for i, m := range r.Members {
		if m.BitField {
			afterBits = true
			continue
		}
		t := u.convertType(m.Type, nil, false)
		reach(m.Offset, t.Align())
		size, _ := t.Size()
		end, widest, afterBits = m.Offset+size, max(widest, t.Align()), false
		if m.Type.Kind == tree.ArrayType && m.Type.Count <= 0 {
			t = ir.ArrayOf(ir.IntConst(0), t.Elem)
			if i == len(r.Members)-1 && r.Size-end < widest {
				t.Extent = nil
			}
		}
		field := &ir.Field{Name: names.name(cmp.Or(m.Name, "anonymous")), Type: t}
		fields = append(fields, field)
		u.fields[m], u.Members[field] = field, m.Name
	}
	reach(r.Size, widest)
	return fields
}
