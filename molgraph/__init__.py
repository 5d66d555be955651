"""Patent archives in, a Parquet lake of chemical structures out."""
