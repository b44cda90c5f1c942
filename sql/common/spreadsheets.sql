-- Text that a spreadsheet would take for a formula gets an apostrophe in front. A plain number is left alone.
CREATE MACRO _ml_spreadsheet_text(txt) AS CASE
    WHEN regexp_matches(txt, '^(\s*[=+\-@]|[\t\r])') AND NOT regexp_full_match(txt, '[+-][0-9]+(\.[0-9]+)?') THEN '''' || txt
    ELSE txt
END;
