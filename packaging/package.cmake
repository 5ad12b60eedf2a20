# Install rules and CPack packages.
