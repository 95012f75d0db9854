//! Scores attempts: by rules where they are certain, else by a model.
