package interp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// Stored inputs may be for the graphs that C had before it had objects. Their "args" are, in this order:
//
//   - the function's parameters, but for structures and pointers to anything other than numbers;
//   - the globals and statics that it or its callees name, as a list of one value if one of those assigns to it;
//   - its local pointers.
//
// Before a pointer `a` may stand the length `a_len` of its array. Each has its name in C, and those with one name are
// numbered: `x`, `x_2`.

// A formerParameter is one of those. A length and a local pointer have neither field, and are dropped.
type formerParameter struct {
	param    *ir.Var
	global   *ir.Global
	isLength bool
}

// migrated returns the arguments by their present names, and takes in the values of globals among them.
func (p *inputParser) migrated(args item, names []string) item {
	isCurrent := len(args.items) == 2*len(names)
	for pair := range slices.Chunk(args.items, 2) {
		key, _ := pair[0].token.(string)
		isCurrent = isCurrent && slices.Contains(names, key)
	}
	if !args.isObject() || isCurrent || !p.prog.Limits.Widens {
		return args
	}
	f := p.prog.Funcs[p.input.Func.Index]
	former := formerParameters(p.prog, f)
	given := map[string][][]item{} // by name in C
	var kept []item
	for pair := range slices.Chunk(args.items, 2) {
		if name, _ := nameAndNumber(pair[0], former); former[name] != nil {
			given[name] = append(given[name], pair)
		} else {
			kept = append(kept, pair...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		kept = append(kept, p.migrateNamesakes(given[name], former, name)...)
	}
	args.items = append(kept, p.omittedArguments(f, kept, args.pos)...)
	return args
}

// migrateNamesakes returns those of some arguments with one name in C that are still arguments.
func (p *inputParser) migrateNamesakes(pairs [][]item, former map[string][]formerParameter, name string) (kept []item) {
	slices.SortStableFunc(pairs, func(a, b []item) int {
		_, i := nameAndNumber(a[0], former)
		_, j := nameAndNumber(b[0], former)
		return i - j
	})
	meanings := former[name]
	if len(pairs) < len(meanings) && len(meanings) > 1 { // an array with a declared extent had no length
		meanings = slices.DeleteFunc(slices.Clone(meanings), func(m formerParameter) bool { return m.isLength })
	}
	for i, pair := range pairs {
		switch key := pair[0]; {
		case i >= len(meanings):
			kept = append(kept, pair...)
		case meanings[i].param != nil:
			key.token = meanings[i].param.Name
			kept = append(kept, key, pair[1])
		case meanings[i].global != nil:
			p.formerGlobal(meanings[i].global, key.pos, pair[1])
		}
	}
	return kept
}

// nameAndNumber parts a key such as `x_2`, unless C has it as a name.
func nameAndNumber(key item, former map[string][]formerParameter) (name string, number int) {
	name, _ = key.token.(string)
	at := strings.LastIndex(name, "_")
	number, err := strconv.Atoi(name[at+1:])
	if former[name] != nil || at < 0 || err != nil {
		return name, 1
	}
	return name[:at], number
}

// formerParameters returns what each name may have stood for, in order.
func formerParameters(prog *ir.Program, f *ir.Func) map[string][]formerParameter {
	former := map[string][]formerParameter{}
	add := func(v *ir.Var, meaning formerParameter) {
		name := cmp.Or(v.Shown, v.Name)
		if v.Type.Kind == ir.Pointer || v.Type.Kind == ir.Array && v.Type.Extent == nil {
			former[name+"_len"] = append(former[name+"_len"], formerParameter{isLength: true})
		}
		former[name] = append(former[name], meaning)
	}
	for _, v := range f.Params {
		add(v, formerParameter{param: v})
	}
	seen := map[any]bool{f: true}
	for todo := []*ir.Func{f}; len(todo) > 0; todo = todo[1:] {
		for _, v := range todo[0].Vars {
			if v.Global != nil && !v.Global.Named && !seen[v.Global] {
				seen[v.Global] = true
				add(v, formerParameter{global: v.Global})
			}
		}
		for n := range todo[0].All() {
			if n.Kind == ir.Call && n.Src.Callee.Opaque == "" && !seen[prog.Funcs[n.Src.Callee.Index]] {
				seen[prog.Funcs[n.Src.Callee.Index]] = true
				todo = append(todo, prog.Funcs[n.Src.Callee.Index])
			}
		}
	}
	for _, v := range f.Vars[len(f.Params):] {
		if v.Global == nil && v.Type.Kind == ir.Pointer {
			add(v, formerParameter{})
		}
	}
	return former
}

// formerGlobal gives a global its value, unless it can have only one. A pointer was the array that it leads to.
func (p *inputParser) formerGlobal(g *ir.Global, at ir.Pos, value item) {
	name := item{pos: at, token: g.Var.Name}
	switch t := g.Var.Type; {
	case g.Const && g.Linkage != ir.Imported:
	case t.Kind == ir.Pointer:
		pointer := p.value(value, t)
		p.input.Cells[p.globalCell(name)].Values = []uint64{pointer}
	default:
		p.globals(item{pos: at, token: json.Delim('{'), items: []item{name, value}})
	}
}

// omittedArguments returns nil or zeros for each parameter that had no model and is not given. Any use of one was a
// call to a stub, so an input without stubs may omit only what the function never names.
func (p *inputParser) omittedArguments(f *ir.Func, given []item, at ir.Pos) (added []item) {
	for _, v := range f.Params {
		hadModel := v.Type.Kind != ir.Struct && (v.Type.Kind != ir.Pointer || v.Type.Elem.Element().Kind < ir.Pointer)
		isGiven := slices.ContainsFunc(given, func(it item) bool { return it.token == v.Name })
		isNamed := slices.ContainsFunc(f.Nodes, func(n *ir.Node) bool { return n.Any(v.Ref.Equal) })
		if hadModel || isGiven || isNamed && !p.input.Stubs {
			continue
		}
		value := item{pos: at}
		if v.Type.Kind == ir.Struct {
			value.token = json.Delim('{')
		}
		added = append(added, item{pos: at, token: v.Name}, value)
	}
	return added
}
