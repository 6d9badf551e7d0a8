// Written by companion/rulebook.py.
declare const RULEBOOK: Rulebook;
