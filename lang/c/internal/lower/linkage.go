package lower

import (
	"fmt"

	"transcheck/lang/c/internal/toolchain"
	"transcheck/lang/c/internal/tree"
)

// linkage returns what the file asks of the linker that no graph shows. See [ir.Program.Linkage].
func (u *unit) linkage() (facts []string) {
	note := func(o *tree.Object) {
		if align := o.Alignment(); align != 0 && (o.External && o.Defined || o.Escapes && !o.External) {
			facts = append(facts, fmt.Sprintf("aligns %s to %d bytes", o.Name, align))
		}
		if !o.External || !o.Defined {
			return
		}
		if o.Visibility != "" {
			facts = append(facts, "gives "+o.Name+" the visibility "+o.Visibility)
		}
		if toolchain.IsLibraryName(o.Name) {
			facts = append(facts, "replaces the C library's "+o.Name)
		}
	}
	for _, o := range u.File.Statics {
		note(o)
	}
	for _, fn := range u.File.Funcs {
		note(fn.Object)
		if fn.External && !fn.HasSymbol && fn.Fixed == "" {
			facts = append(facts, "leaves the external definition of the inline function "+fn.Name+" to another file")
		}
		for _, o := range fn.Named {
			if o.Storage == tree.Local {
				note(o)
			}
		}
	}
	return distinct(facts)
}
