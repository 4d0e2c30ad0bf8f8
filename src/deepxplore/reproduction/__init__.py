"""The paper's experiments and their audit, built on the library as any user would build."""
