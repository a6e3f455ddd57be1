"""What every layer needs: errors, progress, compilation and array types."""
