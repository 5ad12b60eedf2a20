# Embeds the style sheet and script of the HTML report.
