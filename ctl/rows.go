package ctl

import "slices"

// Rows collects bindings of some metavariables. A row may leave any of them open.
type Rows struct {
	vars     []Var
	values   []any // row by row
	count    int
	distinct int // so many of the first rows are known to differ
}

// A rowPool lends out Rows, and removes their duplicates.
type rowPool struct {
	meter *meter
	cache *cache

	unused pool[Rows]
	keys   []int32 // of the rows kept so far
}

// NewRows returns an empty set of rows, to be given to EachRow.
func (p *rowPool) NewRows(vars []Var) *Rows {
	r := p.unused.get()
	*r = Rows{vars: vars, values: r.values[:0], distinct: 1}
	return r
}

func (p *rowPool) release(r *Rows) { p.unused.put(r) }

// EachRow calls visit with the open slots of env bound as in each distinct row. The rows are then of no further use.
func (p *rowPool) EachRow(r *Rows, env Env, visit func()) {
	open := Open(r.vars, env)
	p.distinct(r, open)
	for i := range r.count {
		r.load(i, r.vars, open, env)
		visit()
	}
	Unbind(env, open)
	p.release(r)
}

// Add adds the row that env holds now.
func (r *Rows) Add(env Env) {
	r.count++
	for _, v := range r.vars {
		r.values = append(r.values, env[v.Slot])
	}
}

func (r *Rows) has(vars []Var) bool {
	for _, v := range vars {
		if !slices.Contains(r.vars, v) {
			return false
		}
	}
	return true
}

// load binds the open slots of env as row i does, and reports whether that bound any. The row's values go to the
// slots of vars, which differ from those of r.vars if the rows were cached for another formula of the same shape.
func (r *Rows) load(i int, vars []Var, open uint64, env Env) (bound bool) {
	for j, v := range vars {
		if open&(1<<v.Slot) != 0 {
			env[v.Slot] = r.values[i*len(vars)+j]
			bound = bound || env[v.Slot] != nil
		}
	}
	return bound
}

// addTo adds each row to out, as an extension of env.
func (r *Rows) addTo(out *Rows, vars []Var, open uint64, env Env) {
	for i := range r.count {
		r.load(i, vars, open, env)
		out.Add(env)
	}
	Unbind(env, open)
}

// fewRows is how many rows are compared one by one, without a map.
const fewRows = 16

// distinct keeps the first of the rows that agree on the open slots.
func (p *rowPool) distinct(r *Rows, open uint64) {
	if r.count <= r.distinct {
		return
	}
	p.meter.Spend(r.count)
	var seen map[int32]bool
	if r.count > fewRows {
		seen = map[int32]bool{}
	}
	width, kept := len(r.vars), 0
	p.keys = p.keys[:0]
	for i := range r.count {
		row := r.values[i*width : (i+1)*width]
		key := p.rowKey(r.vars, row, open)
		if seen == nil && slices.Contains(p.keys, key) || seen[key] {
			continue
		}
		if seen != nil {
			seen[key] = true
		} else {
			p.keys = append(p.keys, key)
		}
		copy(r.values[kept*width:], row)
		kept++
	}
	r.count, r.values = kept, r.values[:kept*width]
}

// rowKey returns a number that stands for the values of a row in the open slots.
func (p *rowPool) rowKey(vars []Var, row []any, open uint64) int32 {
	all := int32(-1)
	for j, v := range vars {
		switch {
		case open&(1<<v.Slot) == 0:
		case all < 0:
			all = p.cache.keyOf(row[j])
		default:
			all = p.cache.pair(all, p.cache.keyOf(row[j]))
		}
	}
	return all
}
