-- Checks on the options of a macro.

-- The known name that is most like a misspelt one.
CREATE MACRO _ml_nearest(txt, known) AS
list_max(list_transform(known, lambda option: { 'likeness': jaro_winkler_similarity(option, txt), 'name': option })).name;

-- The value of an option if it is a known one, and otherwise an error with a suggestion.
CREATE MACRO _ml_one_of(what, txt, known) AS CASE
    WHEN list_contains(known, txt) THEN txt
    ELSE error('Unknown ' || what || ' "' || coalesce(txt, 'NULL') || '". Did you mean "' || _ml_nearest(coalesce(txt, ''), known) || '"?')
END;
