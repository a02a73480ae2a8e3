/* Compiled recurrent layers, with a head on the last step. */
#include "recurrent.h"
#include "gru_out_predicting.h"
#include "gru_out_training.h"
#include "gru_state_predicting.h"
#include "gru_state_training.h"
#include "lstm_out_predicting.h"
#include "lstm_out_training.h"

static float frames[STEPS * FEATURES], logits[CLASSES];
static const uint8_t label = 1;

/* The self-test shows that the results are right. A model that predicts has room for its input, which is not counted. */
#define MEASURE(name, model, room, ...)                               \
    do {                                                              \
        static model##_t ram;                                         \
        MUST(model##_self_test(&ram));                                \
        SPAN(__VA_ARGS__);                                            \
        printf("%s|ram=%lu\n", name, (unsigned long)sizeof ram - room); \
    } while (0)
#define PREDICT(name, model) MEASURE(name, model, sizeof frames, model##_predict(&ram, frames, logits))
#define TRAIN(name, model) MEASURE(name, model, 0, model##_train(&ram, frames, &label, NULL))

int main(void) {
    fill(frames, STEPS * FEATURES, -2, 2);
    PREDICT("GRU inference, from its sequence", gru_out_predicting);
    PREDICT("GRU inference, from its state", gru_state_predicting);
    PREDICT("LSTM inference", lstm_out_predicting);
    TRAIN("GRU, SGD, batch 1, from its sequence", gru_out_training);
    TRAIN("GRU, SGD, batch 1, from its state", gru_state_training);
    TRAIN("LSTM, SGD, batch 1", lstm_out_training);
    return 0;
}
