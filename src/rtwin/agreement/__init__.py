"""The verdict on two values, by the rules in docs/rules.md. Nothing here guesses what the user meant.

forms/ reads any value as a table or a record. align/ pairs the parts of the two, by their names and labels.
judge/ compares the paired cells. seeded/ judges runs that depend on a seed. `verdict.decide` runs the stages.
"""
