-- The words of a text, in order: runs of letters, digits and combining marks, lower-cased and in Unicode NFC.
-- Nothing is dropped. Chinese, Japanese, Thai and other scripts with no spaces give overlapping pairs of characters.
--
--   SELECT ml_tokens('It''s 1 AÇÃO', keep_contractions := true);

-- Full-width ASCII, the curly apostrophe, the soft hyphen, and NUL, at which nfc_normalize would stop reading.
CREATE MACRO _ml_fold_rare(txt) AS CASE
    WHEN regexp_matches(txt, '[０-９Ａ-Ｚａ-ｚ’\x{0}\x{AD}]')
        THEN translate(
            txt,
            '０１２３４５６７８９ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ’' || chr(0) || chr(173),
            '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'' '
        )
    ELSE txt
END;

-- Final sigma and the dot that lower-casing leaves on İ would make two spellings of one word.
CREATE MACRO _ml_fold(txt, keep_case) AS nfc_normalize(
    _ml_fold_rare(CASE WHEN keep_case THEN txt ELSE replace(replace(lower(txt), 'ς', 'σ'), 'i' || chr(775), 'i') END)
);

CREATE MACRO _ml_words(txt, keep_case, keep_contractions) AS regexp_extract_all(
    _ml_fold(txt, keep_case),
    CASE
        WHEN keep_contractions THEN '[\p{L}\p{N}](?:[\x{200C}\x{200D}]*[\p{L}\p{M}\p{N}]|''\p{L})*'
        ELSE '[\p{L}\p{N}](?:[\x{200C}\x{200D}]*[\p{L}\p{M}\p{N}])*'
    END
);

CREATE MACRO _ml_unspaced() AS '[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]';

CREATE MACRO _ml_bigrams(word) AS flatten(list_transform(
    [regexp_extract_all(word, '\P{M}\p{M}*')],
    lambda letters: list_transform(range(1, greatest(len(letters), 2)), lambda i: concat(letters[i], letters[i + 1]))
));

CREATE MACRO ml_tokens(txt, keep_case := FALSE, keep_contractions := FALSE) AS CASE
    WHEN strlen(txt) > length(txt) AND regexp_matches(txt, _ml_unspaced())
        THEN flatten(list_transform(
            _ml_words(regexp_replace(txt, '(' || _ml_unspaced() || '\p{M}*)+', ' \0 ', 'g'), keep_case, keep_contractions),
            lambda word: CASE WHEN regexp_matches(word, _ml_unspaced()) THEN _ml_bigrams(word) ELSE [word] END
        ))
    ELSE coalesce(_ml_words(txt, keep_case, keep_contractions), [])
END;
