-- What could be staked on each side of an exchange's quote, with the fee. Null for a book's.
ALTER TABLE quotes
    ADD first_size_cents  double precision CHECK (first_size_cents >= 0),
    ADD second_size_cents double precision CHECK (second_size_cents >= 0),
    ADD CHECK ((first_size_cents IS NULL) = (second_size_cents IS NULL));
