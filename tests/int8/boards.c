/* Seeded int8 layers as generated C, from dirty RAM, against a plain formula. main.rs writes trials.h. */
#include "../c/check.h"

#include "learner.c"
#include "trials.h"

/* Steps on kept features leave the weights that steps on the samples do. */
static void a_float_head_learns_over_an_int8_backbone(void) {
    static learner_t whole, apart;
    int8_t x[LEARNER_BATCH][LEARNER_X_COUNT], features[LEARNER_BATCH][LEARNER_FEATURES_COUNT];
    int8_t scores[2][LEARNER_SCORES_COUNT];
    const uint8_t labels[LEARNER_BATCH] = {2, 0};
    CHECK_OK(learner_self_test(&whole));
    CHECK_OK(learner_init(&apart));
    for (int sample = 0; sample < LEARNER_BATCH; sample++) {
        for (int at = 0; at < LEARNER_X_COUNT; at++) x[sample][at] = (int8_t)(at * 37 + sample * 101);
        CHECK_OK(learner_features(&apart, x[sample], features[sample]));
    }
    float first = 0, losses[2];
    for (int epoch = 0; epoch < 20; epoch++) {
        CHECK_OK(learner_train(&whole, x[0], labels, &losses[0]));
        CHECK_OK(learner_train_head(&apart, LEARNER_BATCH, features[0], labels, &losses[1]));
        CHECK(losses[0] == losses[1]);
        if (epoch == 0) first = losses[0];
    }
    CHECK(losses[0] < first);
    CHECK_OK(learner_predict(&whole, x[0], scores[0]));
    CHECK_OK(learner_predict_head(&apart, features[0], scores[1]));
    CHECK(!memcmp(scores[0], scores[1], sizeof scores[0]));
    CHECK(LEARNER_X_ZERO_POINT == 3 && LEARNER_FEATURES_SCALE == 0.01f && LEARNER_SCORES_SCALE == 1.0f / 256);
}

int main(void) {
    try_all();
    RUN(a_float_head_learns_over_an_int8_backbone);
    return CHECK_REPORT();
}
