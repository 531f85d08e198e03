// Package rewrite carries the changes to a program's graphs back into the C text that it was read from. It knows
// nothing of rules, and every byte that no change concerns stays as it is.
//
// Package lower has recorded which text each old node stands for: a [lower.Part] is a statement with its nodes, and
// a [lower.Spelling] is an expression with its text. Each new node names the old node that it comes from, its
// origin. For each function, the writer then goes through these steps:
//
//  1. It finds the nodes that were inserted, removed or changed (package diff). A node that only has a new statement
//     is a patch: its own text is replaced where it stands.
//  2. Every other difference goes into a region, a range of statements that is written anew. Regions grow until each
//     has one entry, leaves only as its old text could, and lets no value escape its variable's scope (region.go).
//  3. It recovers the loops and branches of a region from the new graph (outline.go). Where the nodes of an old
//     statement are still intact, that statement's text is reused (reuse.go), perhaps with variables replaced
//     (substitution.go).
//  4. It places the declarations (scope.go, home.go, declaration.go), and checks that no name is captured (names.go).
//     A variable that would be is renamed (rename.go).
//  5. It prints the statements in the old layout and with the old comments (list.go, header.go, statement.go, call.go,
//     layout.go). Expressions keep their old spelling, macros included, where that is safe (printer.go, spelling.go,
//     splice.go). New or moved arithmetic is done in a type in which it cannot overflow (integer.go, speculation.go),
//     and pointers keep their C types (pointer.go).
//  6. What must hold and is not known, that memory does not overlap (overlap.go, footprint.go, helper.go) or that an integer
//     is not huge, is tested at run time by a guard, whose other branch is the old text (guard.go). A guard evaluates only
//     what is safe (evaluable.go), and is left out where an enclosing one tests as much (enclosing.go).
//  7. It checks that no macro was written out (macros.go), that no pragma's statement changed (pragma.go), that
//     each __LINE__ keeps its value (lines.go), and that no order which C leaves open was settled (order.go).
//  8. It keeps the compiler from new warnings (conversion.go, unused.go), and breaks long lines (wrap.go).
//
// An optional rewrite is not made if it only makes the text worse. [Worsens] tells that beforehand (worth.go), and
// form.go refuses what gets past it.
//
// Printing may show that an earlier choice was wrong: an index needs a wider type, a patch needs a guard. The choice
// is then revised and the text made again (write.go). Regions only grow, and the guard has a last setting, so this
// ends. The result is a list of edits to the file.
//
// A loop that has been marked as parallel keeps its text, and gets a pragma (openmp.go).
//
// What cannot be written is refused, with its place, its cause and the changes at fault (refusal.go).
package rewrite
