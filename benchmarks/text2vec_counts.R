# Raw text to a saved co-occurrence matrix with text2vec: Rscript text2vec_counts.R TEXT OUTPUT
library(text2vec)
arguments <- commandArgs(trailingOnly = TRUE)
tokens <- word_tokenizer(tolower(readLines(arguments[1], encoding = "UTF-8")))
lines <- itoken(tokens, progressbar = FALSE)
vocabulary <- prune_vocabulary(create_vocabulary(lines), term_count_min = 25)
counts <- create_tcm(lines, vocab_vectorizer(vocabulary), skip_grams_window = 5L, weights = rep(1, 5))
saveRDS(counts, arguments[2], compress = FALSE)
