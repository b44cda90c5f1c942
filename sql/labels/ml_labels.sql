-- The labels in a piece of text, as a sorted list: trimmed, in Unicode NFC, each once.
-- Reads list text such as ['a', 'b'], or splits on `separator`, which defaults to the first of | ; , that occurs.
--
--   SELECT ml_labels('Drama| Crime');

-- One label as it is stored. Empty text is no label.
CREATE MACRO _ml_label(txt) AS
nullif(nfc_normalize(regexp_replace(txt, '^[\s\p{Z}\x{FEFF}]+|[\s\p{Z}\x{FEFF}]+$', '', 'g')), '');

CREATE MACRO _ml_clean_labels(pieces) AS
list_sort(list_distinct(list_transform(pieces, lambda piece: _ml_label(piece))));

-- A JSON, Python or PostgreSQL list, set or tuple.
CREATE MACRO _ml_is_list_text(txt) AS regexp_matches(
    txt, '(?s)^\s*(\[[^\[\]]*\]|\{[^{}]*\}|[\[({]\s*[''"].*[''"],?\s*[\])}])\s*$'
);

CREATE MACRO _ml_read_list_text(txt) AS CASE
    -- A map from label to 0 or 1 gives the keys of its ones.
    WHEN regexp_matches(txt, '^\s*\{\s*("[^"]*"|''[^'']*'')\s*:')
        THEN list_transform(
            regexp_extract_all(txt, '("(?:[^"\\]|\\.)*"|''[^'']*'')\s*:\s*(?:1(?:\.0*)?|[Tt]rue)\s*[,}]', 1),
            lambda quoted: CASE WHEN json_valid(quoted) THEN json_extract_string(quoted, '$') ELSE quoted[2:-2] END
        )
    WHEN contains(txt, '\u') AND json_valid(txt) THEN from_json(txt, '["VARCHAR"]')
    -- NumPy prints lists with no commas.
    ELSE try_cast(
        '[' || regexp_replace(regexp_replace(txt, '^\s*.|,?\s*.\s*$', '', 'g'), '''\s+''', ''', ''', 'g') || ']'
        AS VARCHAR[]
    )
END;

CREATE MACRO _ml_separator_rank(txt) AS CASE
    WHEN _ml_is_list_text(txt) THEN NULL
    WHEN contains(txt, '|') THEN 1
    WHEN contains(txt, ';') THEN 2
    WHEN contains(txt, ',') THEN 3
END;

CREATE MACRO _ml_separator(separator_rank) AS substr('|;,', coalesce(separator_rank, 1), 1);

CREATE MACRO _ml_pieces(txt, mark) AS coalesce(
    CASE WHEN _ml_is_list_text(txt) THEN _ml_read_list_text(txt) END,
    CASE WHEN mark = '' THEN [txt] ELSE string_split(txt, mark) END,
    []
);

CREATE MACRO ml_labels(txt, separator := NULL) AS
_ml_clean_labels(_ml_pieces(txt::VARCHAR, coalesce(separator, _ml_separator(_ml_separator_rank(txt::VARCHAR)))));
